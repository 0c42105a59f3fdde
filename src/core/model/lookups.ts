import type { ToolCall } from './events';

const READERS =
  /^(cd|ls|tree|find|fd|grep|rg|cat|head|tail|wc|sort|uniq|cut|sed -n|git (log|show|diff|status|grep|blame|ls-files))( |$)/;
const HARMLESS_REDIRECTS = /\d?> ?(&\d|\/dev\/null)/g;

/** Whether a call only looks at something. Some agents have no search tool, and search with the shell. */
export function looksUp({ kind, target }: ToolCall): boolean {
  if (kind !== 'command') return kind === 'read' || kind === 'search' || kind === 'web';
  const command = (target ?? '').replace(/"[^"]*"|'[^']*'/g, '""').replace(HARMLESS_REDIRECTS, '');
  return !/>|-delete|-exec/.test(command) && command.split(/[|;&⏎]+/).every((part) => READERS.test(part.trim()));
}
