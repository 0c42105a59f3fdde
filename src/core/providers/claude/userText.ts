// A `user` line's text is a prompt only some of the time. Claude Code also uses it for its own notices.
import type { ThreadEvent } from '../../model/events';
import { asObject, asObjects, asText, type JsonObject } from '../../model/json';
import type { Passage } from '../../model/passage';
import { oneLine, printable } from '../../model/text';

/** What an editor or the harness puts before the words that a person typed. */
const INJECTED = /^\s*<(system-reminder|ide_[a-z_]+)>[^]*?<\/\1>/;
const LOCAL_OUTPUT = /^<(local-command-|bash-)/;
const SIZE = String.raw`([\d.]+)([km]?)`;
const CONTEXT_REPORT = new RegExp(String.raw`^## Context Usage[^]{0,300}?\*\*Tokens:\*\* ${SIZE} / ${SIZE}`, 'i');
const WINDOW_RAISED = new RegExp(String.raw`auto-compact window from \S+ to ${SIZE}`, 'i');

type Author = 'interruption' | 'task' | 'harness' | 'summary' | 'output' | 'command' | 'person';

function authorOf(text: string, line: JsonObject): Author {
  if (text.startsWith('[Request interrupted by user')) return 'interruption';
  if (text.startsWith('<task-notification>') || asObject(line.origin).kind === 'task-notification') return 'task';
  if (line.isMeta === true) return 'harness';
  if (line.isCompactSummary === true) return 'summary';
  if (LOCAL_OUTPUT.test(text)) return 'output';
  return text.startsWith('<command-name>') ? 'command' : 'person';
}

function typedIn(whole: string): string {
  // Unlike a built-in command, a skill or custom command puts its message first, and starts a turn.
  if (/^<command-(message|name)>/.test(whole)) return `${tag(whole, 'command-name')} ${tag(whole, 'command-args')}`;
  let text = whole;
  while (INJECTED.test(text)) text = text.replace(INJECTED, '');
  return text;
}

export function eventsOfUserText(whole: string, line: JsonObject): ThreadEvent[] {
  switch (authorOf(whole, line)) {
    case 'interruption':
      return [{ type: 'turn-ended', outcome: 'interrupted' }];
    case 'task':
      return [{ type: 'prompted', text: null }];
    case 'harness':
      return eventsOfContextReport(whole);
    case 'summary':
    case 'output':
      return [];
    case 'command':
      return eventsOfCommand(whole);
    case 'person':
      return [{ type: 'prompted', text: oneLine(typedIn(whole)) }];
  }
}

export function passageOfUserText(whole: string, line: JsonObject): Passage | null {
  switch (authorOf(whole, line)) {
    case 'interruption':
      return { kind: 'notice', text: 'Interrupted' };
    case 'task':
      return { kind: 'notice', text: tag(whole, 'summary') || 'Background work ended' };
    case 'harness':
      return null;
    case 'summary':
      return { kind: 'compaction', text: whole };
    case 'output':
      return {
        kind: whole.startsWith('<bash-input>') ? 'prompt' : 'notice',
        text: whole.replace('<bash-input>', '! ').replace(/<\/?(local-command|bash)-\w+>/g, ''),
      };
    case 'command':
      // What follows a command is the user's own words, and may start a turn, as a goal does.
      return { kind: tag(whole, 'command-args') ? 'prompt' : 'notice', text: typedIn(whole) };
    case 'person':
      return { kind: 'prompt', text: typedIn(whole) };
  }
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

export function textIn(content: unknown): string {
  return (
    asText(content) ??
    asObjects(content)
      .flatMap((block) => asText(block.text) ?? [])
      .join('\n')
  );
}
