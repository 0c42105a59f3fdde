import type { Dossier } from '../core/detail/dossier';
import { adviceViewOf } from '../core/view/findings';
import type { FindingView } from '../protocol';
import type { Terminal } from './terminal';

const STYLES = { critical: 'red', warning: 'yellow', info: 'blue' } as const;

export function renderAdvice(terminal: Terminal, dossier: Dossier): string[] {
  const { grade, dimensions, findings, verdict } = adviceViewOf(dossier);
  const scores = dimensions.map(({ label, score }) => `${label.toLowerCase()} ${score}`).join(', ');
  return [
    ...(grade ? [`Grade ${grade} (${scores})`] : []),
    ...(verdict ? [verdict] : []),
    ...renderFindings(terminal, findings),
  ];
}

/** A prompt is left for the terminal to wrap, so that it can be copied as one line. */
export function renderFindings(terminal: Terminal, findings: readonly FindingView[]): string[] {
  return findings.flatMap(({ severity, title, saving, evidence, prompt }) => [
    '',
    `${terminal.paint(severity, STYLES[severity])}  ${terminal.paint(title, 'bold')}  ${saving}`.trimEnd(),
    `  ${terminal.paint(evidence)}`,
    `  ${terminal.paint('Prompt:', 'dim')} ${terminal.paint(prompt)}`,
  ]);
}
