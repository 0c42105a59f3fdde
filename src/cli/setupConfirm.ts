import { createInterface, type Interface } from 'node:readline';
import { applyPlan, changesNothing, previewOf, type Plan } from '../hooks/setup';
import type { Host } from './host';
import type { Style, Terminal } from './terminal';

const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'dim' };

/** Prints a file's lines with their tabs, and with nothing else that a terminal would obey. */
export function printLines(terminal: Terminal, text: string, styleOf?: (line: string) => Style | undefined): void {
  for (const line of text.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const cells = line.split('\t').map((cell) => terminal.paint(cell, styleOf?.(line)));
    terminal.print(cells.join('\t'));
  }
}

/** Shows each plan, asks unless told `yes`, and applies it. A plan is made only once the one before is applied. */
export async function carryOut(host: Host, planners: readonly (() => Plan)[], yes = false): Promise<void> {
  const { terminal } = host;
  const say = (text: string, style?: Style) => terminal.print(terminal.paint(text, style));
  const input = yes ? null : createInterface({ input: host.input(), terminal: false });
  const answers = input?.[Symbol.asyncIterator]();
  try {
    for (const makePlan of planners) {
      const plan = makePlan();
      if (changesNothing(plan)) {
        say(`Nothing to change in ${plan.path}.`);
        continue;
      }
      say(`${plan.title} (${plan.path})`, 'bold');
      printLines(terminal, previewOf(plan) || 'The settings stay as they are.', (line) => DIFF_STYLES[line.charAt(0)]);
      for (const { path } of plan.scripts) say(`Writes the script ${path}`);
      if (answers) await confirm(terminal, plan, answers);
      const backup = (await applyPlan(plan))?.backup;
      say(plan.undoes ? 'Undone.' : 'Done. "lookout setup undo" takes it back.');
      if (plan.afterwards) say(plan.afterwards);
      if (backup) say(`The file as it was: ${backup}`, 'dim');
    }
  } finally {
    input?.close();
  }
}

async function confirm(terminal: Terminal, plan: Plan, answers: ReturnType<Interface[typeof Symbol.asyncIterator]>) {
  for (;;) {
    terminal.prompt(plan.scripts.length > 0 ? 'Go ahead? [y]es, [N]o, [r]ead the script: ' : 'Go ahead? [y/N] ');
    const line = await answers.next();
    if (line.done) {
      terminal.prompt('\n');
      throw new Error(`no answer, so ${plan.path} was not changed; --yes goes ahead without asking`);
    }
    if (/^y(es)?$/i.test(line.value.trim())) return;
    if (!/^r(ead)?$/i.test(line.value.trim())) throw new Error(`${plan.path} was not changed`);
    for (const { text } of plan.scripts) printLines(terminal, text);
  }
}
