import * as vscode from 'vscode';
import type { Session } from '../core/model/session';
import { oneLine, printable } from '../core/model/text';
import { countStates, longestWait } from '../core/view/board';
import { costOf, levelOf, lineOf, percentOf, statusOf, textOf, titleOf, vitalsOf } from '../core/view/wording';
import { compact, needYou, UNKNOWN, vitalsLine } from '../format';
import type { Level, LimitRow } from '../protocol';
import { withoutIcons } from './plainText';

const NAME_LENGTH = 28;
const BAR_CELLS = 20;

/** Three items: who needs the user, the context and cost of the session at hand, and the plan's limits. */
export class StatusBar implements vscode.Disposable {
  private readonly attention = createItem('attention', 'Lookout: Sessions That Need You', 'lookout.goToWaiting', 51);
  private readonly session = createItem('session', 'Lookout: Context and Cost', 'lookout.showMenu', 50);
  private readonly limits = createItem('limits', 'Lookout: Plan Limits', 'lookout.showMenu', 49);
  private shownLimits = '[]';
  private shown: Session | null = null;
  private shownAttention = '';

  show(sessions: readonly Session[], current: Session | null): void {
    this.showAttention(sessions);
    if (current === this.shown) return;
    this.shown = current;
    if (!current) return this.session.hide();
    const [name, percent, cost] = [
      oneLine(titleOf(current), NAME_LENGTH) ?? '',
      percentOf(current.context),
      costOf(current),
    ];
    this.session.text = [`$(telescope) ${withoutIcons(name)}`, percent, cost]
      .filter((part) => part !== UNKNOWN)
      .join(' · ');
    this.session.accessibilityInformation = { label: `${name}, context ${percent}, cost ${cost}`, role: 'button' };
    this.session.backgroundColor = backgroundFor(levelOf(current.context));
    this.session.tooltip = tooltipOf(current);
    this.session.show();
  }

  showLimits(rows: readonly LimitRow[]): void {
    if (JSON.stringify(rows) === this.shownLimits) return;
    this.shownLimits = JSON.stringify(rows);
    if (rows.length === 0) return this.limits.hide();
    const text = rows
      .map(
        ({ owner, window, used }, index) => `${owner === rows[index - 1]?.owner ? '' : `${owner} `}${window} ${used}`,
      )
      .join(' · ');
    const [fullest] = rows.filter(({ stale }) => !stale).sort((a, b) => b.fraction - a.fraction);
    this.limits.text = `$(dashboard) ${withoutIcons(text)}`;
    this.limits.accessibilityInformation = { label: `Limits used: ${text}`, role: 'button' };
    this.limits.backgroundColor = backgroundFor(fullest?.level ?? 'normal');
    this.limits.tooltip = paragraphs(rows.map(limitLines));
    this.limits.show();
  }

  dispose(): void {
    this.limits.dispose();
    this.attention.dispose();
    this.session.dispose();
  }

  private showAttention(sessions: readonly Session[]): void {
    const counts = countStates(sessions);
    const first = longestWait(sessions);
    const text =
      counts.needYou > 0
        ? `$(bell-dot) ${needYou(counts.needYou)}`
        : `$(error) ${vitalsLine({ failed: counts.failed })}`;
    const tooltip = first ? `Go to “${titleOf(first)}”: ${textOf(lineOf(first))}` : '';
    if (text + tooltip === this.shownAttention) return;
    this.shownAttention = text + tooltip;
    if (!first) return this.attention.hide();
    this.attention.text = text;
    this.attention.tooltip = printable(tooltip);
    this.attention.backgroundColor = backgroundFor(counts.needYou > 0 ? 'warning' : 'critical');
    this.attention.show();
  }
}

function createItem(id: string, name: string, command: string, priority: number): vscode.StatusBarItem {
  return Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority), {
    name,
    command,
  });
}

function backgroundFor(level: Level): vscode.ThemeColor | undefined {
  if (level === 'normal') return undefined;
  return new vscode.ThemeColor(
    level === 'warning' ? 'statusBarItem.warningBackground' : 'statusBarItem.errorBackground',
  );
}

function tooltipOf(session: Session): string {
  const { context, progress } = session;
  const bars = [
    context &&
      `${bar(context.tokens / context.window)} ${percentOf(context)} of context, compacts at ${compact(context.compactsAt)}`,
    progress && `${bar(progress.fraction)} ${progress.label}`,
  ];
  return paragraphs([
    [titleOf(session), `${statusOf(session)}: ${textOf(lineOf(session))}`],
    bars.flatMap((row) => row ?? []),
    vitalsOf(session).map(([label, text]) => `${label}: ${text}`),
  ]);
}

function limitLines({ owner, window, fraction, used, tooltip }: LimitRow): string[] {
  return [`${bar(fraction)} ${owner} ${window} ${used}`, tooltip];
}

/** Plain text, since the editor parses Markdown on the host's thread at every update, for 20 ms the first time. */
function paragraphs(groups: readonly string[][]): string {
  return groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n');
}

function bar(fraction: number): string {
  const filled = Math.min(BAR_CELLS, Math.round(fraction * BAR_CELLS));
  return '█'.repeat(filled) + '░'.repeat(BAR_CELLS - filled);
}
