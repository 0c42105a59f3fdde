import { calendarFor } from '../model/days';
import type { Snapshot } from '../model/snapshot';
import { usageReport, type Books } from '../usage/report';

/** Today's spend, from the same report as `lookout usage`. It is worked out again only when something has moved. */
export class TodaySpend {
  private inputs: unknown[] = [];
  private spend: Snapshot['today'] = null;

  of(books: readonly Books[], now: number): Snapshot['today'] {
    const calendar = calendarFor();
    const day = calendar(now);
    const inputs = [day, ...books.flatMap(({ table, price }) => [table.revision, price])];
    if (inputs.some((input, index) => input !== this.inputs[index])) {
      const { total, unpricedModels } = usageReport(books, { by: 'day', calendar, since: day, until: day });
      this.spend = { ...total, unpricedModels };
      this.inputs = inputs;
    }
    return this.spend;
  }
}
