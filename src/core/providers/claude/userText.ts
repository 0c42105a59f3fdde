// A `user` line's text is a prompt only some of the time. Claude Code also uses it for its own notices.
import type { ThreadEvent } from '../../model/events';
import { asObject, type JsonObject } from '../../model/json';
import { oneLine, printable } from '../../model/text';

/** What an editor or the harness puts before the words that a person typed. */
const INJECTED = /^\s*<(system-reminder|ide_[a-z_]+)>[^]*?<\/\1>/;
const LOCAL_OUTPUT = /^<(local-command-|bash-)/;
const SIZE = String.raw`([\d.]+)([km]?)`;
const CONTEXT_REPORT = new RegExp(String.raw`^## Context Usage[^]{0,300}?\*\*Tokens:\*\* ${SIZE} / ${SIZE}`, 'i');
const WINDOW_RAISED = new RegExp(String.raw`auto-compact window from \S+ to ${SIZE}`, 'i');

export function eventsOfUserText(whole: string, line: JsonObject): ThreadEvent[] {
  if (whole.startsWith('[Request interrupted by user')) return [{ type: 'turn-ended', outcome: 'interrupted' }];
  if (whole.startsWith('<task-notification>') || asObject(line.origin).kind === 'task-notification') {
    return [{ type: 'prompted', text: null }];
  }
  if (line.isMeta === true) return eventsOfContextReport(whole);
  if (line.isCompactSummary === true || LOCAL_OUTPUT.test(whole)) return [];
  if (whole.startsWith('<command-name>')) return eventsOfCommand(whole);
  // Unlike a built-in command, a skill or custom command puts its message first, and starts a turn.
  if (whole.startsWith('<command-message>')) {
    return [{ type: 'prompted', text: oneLine(`${tag(whole, 'command-name')} ${tag(whole, 'command-args')}`) }];
  }
  let text = whole;
  while (INJECTED.test(text)) text = text.replace(INJECTED, '');
  return [{ type: 'prompted', text: oneLine(text) }];
}

export function eventsOfCommand(text: string): ThreadEvent[] {
  const setsWindow = tag(text, 'command-name') === '/autocompact' && tag(text, 'command-args') !== '';
  return setsWindow ? [{ type: 'window-reported', window: null }] : [];
}

/** `/model` answers with the model's display name. Its id is not written until the next prompt. */
export function modelChosenIn(text: string): string | null {
  const match =
    text.startsWith('<local-command-stdout>Set model to ') && /([A-Z][a-z]+) (\d+(?:\.\d+)?)/.exec(printable(text));
  if (!match) return null;
  return (
    `claude-${match[1] ?? ''}-${match[2] ?? ''}`.toLowerCase().replace('.', '-') +
    (/1M context/.test(text) ? '[1m]' : '')
  );
}

/** Background work has ended. One text can hold several notices. */
export function eventsOfNotices(text: string): ThreadEvent[] {
  return text
    .split('<task-notification>')
    .slice(1)
    .flatMap((notice): ThreadEvent[] => {
      const [id, status] = [tag(notice, 'task-id'), tag(notice, 'status')];
      return id && status
        ? [{ type: 'background-ended', id, outcome: status === 'completed' ? 'done' : 'failed' }]
        : [];
    });
}

export function eventsOfWindowNotice(text: string): ThreadEvent[] {
  const match = WINDOW_RAISED.exec(text);
  return match ? [{ type: 'window-reported', window: sizeOf(match[1], match[2]) }] : [];
}

/** `/context` leaves its report in the transcript: the agent's own word on the window, whatever set it. */
function eventsOfContextReport(text: string): ThreadEvent[] {
  const match = CONTEXT_REPORT.exec(text);
  if (!match) return [];
  return [
    { type: 'context-measured', tokens: sizeOf(match[1], match[2]), estimated: true },
    { type: 'window-reported', window: sizeOf(match[3], match[4]) },
  ];
}

function sizeOf(digits = '', unit = ''): number | null {
  const size = Math.round(Number(digits) * 1000 ** (unit ? 'km'.indexOf(unit.toLowerCase()) + 1 : 0));
  return Number.isSafeInteger(size) ? size : null;
}

function tag(text: string, name: string): string {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  return start < 0 || end < 0 ? '' : text.slice(start + name.length + 2, end).trim();
}
