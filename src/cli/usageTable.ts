import { isPeriod, type Grouping, type UsageRow } from '../core/usage/report';
import { totalTokens } from '../core/usage/request';
import type { Spend, Usage } from '../core/usage/spend';
import { folderName, spendOf } from '../core/view/wording';
import { compact, grouped, UNKNOWN } from '../format';
import { renderTable, type Column } from './table';
import type { Terminal } from './terminal';

export function usageTable(terminal: Terminal, by: Grouping, rows: readonly UsageRow[], spend: Spend): string[] {
  if (rows.length === 0) return ['No usage matches.'];
  const total: UsageRow = { key: 'Total', ...spend };
  const style = (row: UsageRow) => (row === total ? 'bold' : undefined);
  const count = (header: string, dropOrder: number, of: (usage: Usage) => number): Column<UsageRow> => ({
    header,
    text: ({ usage }) => compact(of(usage)),
    align: 'right',
    dropOrder,
    style,
  });
  const names = rows.map(({ key }) => folderName(key));
  const keyOf = ({ key }: UsageRow) => {
    if (key === null || by !== 'project') return (by === 'session' ? key?.slice(0, 8) : key) ?? UNKNOWN;
    return names.indexOf(folderName(key)) === names.lastIndexOf(folderName(key)) ? folderName(key) : key;
  };
  const sessionColumns: Column<UsageRow>[] = [
    { header: 'PROJECT', text: ({ project }) => (project ? folderName(project) : ''), minWidth: 10, dropOrder: 3 },
    { header: 'TITLE', text: ({ title }) => title ?? '', minWidth: 20, dropOrder: 1 },
  ];
  const columns: Column<UsageRow>[] = [
    {
      header: by === 'week' ? 'WEEK OF' : by.toUpperCase(),
      text: keyOf,
      style,
      minWidth: isPeriod(by) ? undefined : 24,
    },
    ...(by === 'session' ? sessionColumns : []),
    { header: 'REQUESTS', text: ({ usage }) => grouped(usage.requests), align: 'right', dropOrder: 8, style },
    count('INPUT', 7, ({ input }) => input),
    count('OUTPUT', 4, ({ output }) => output),
    count('CACHE READ', 5, ({ cacheRead }) => cacheRead),
    count('CACHE WRITE', 6, ({ cacheWrite5m, cacheWrite1h }) => cacheWrite5m + cacheWrite1h),
    count('TOKENS', 2, totalTokens),
    { header: 'COST', text: spendOf, align: 'right', style },
  ];
  return renderTable(terminal, columns, [...rows, total]);
}
