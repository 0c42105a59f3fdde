import { statSync } from 'node:fs';
import { MINUTE } from '../../../format';
import { causeOf, isMissing } from '../../io/errors';
import { isCurrent, LineTail, newCheckpoint, type LineSink } from '../../io/lineTail';
import { asText, asTime, parseObject } from '../../model/json';
import type { Problem } from '../../model/snapshot';
import { oneLine } from '../../model/text';

/** Codex has a model make up a name this soon after a thread's first prompt. */
const NAMED_WITHIN = MINUTE;

interface Name {
  title: string | null;
  at: number;
  /** How many the thread has had. */
  count: number;
}

/** `session_index.jsonl`, in which a thread's last line is its name. */
export class Names implements LineSink {
  problem: Problem | null = null;
  private names = new Map<string, Name>();
  private readonly checkpoint = newCheckpoint();
  private isRead = false;

  constructor(
    private readonly path: string,
    private readonly onChange: (id: string) => void,
  ) {}

  /** The index does not say who chose a name, so its time has to. */
  titleOf(id: string, promptedAt: number): { by: 'user' | 'agent'; title: string } | null {
    if (!this.isRead) this.refresh();
    const { title, at = 0, count = 0 } = this.names.get(id) ?? {};
    const isMadeUp = count === 1 && promptedAt > 0 && at >= promptedAt && at < promptedAt + NAMED_WITHIN;
    return title ? { by: isMadeUp ? 'agent' : 'user', title } : null;
  }

  refresh(): void {
    this.isRead = true;
    this.problem = null;
    try {
      if (!isCurrent(this.checkpoint, statSync(this.path))) new LineTail().read(this.path, this.checkpoint, this);
    } catch (error) {
      if (!isMissing(error)) this.problem = { path: this.path, message: causeOf(error) };
    }
  }

  restart(): void {
    for (const id of this.names.keys()) this.onChange(id);
    this.names = new Map();
  }

  line(bytes: Buffer, start: number, end: number): void {
    this.lastLine(bytes, start, end);
  }

  lastLine(bytes: Buffer, start: number, end: number): boolean {
    const entry = parseObject(bytes.toString('utf8', start, end));
    const id = asText(entry?.id);
    if (!entry || id === null) return entry !== null;
    const [known, title] = [this.names.get(id), oneLine(asText(entry.thread_name))];
    if (title === known?.title) return true;
    this.names.set(id, { title, at: asTime(entry.updated_at) ?? 0, count: (known?.count ?? 0) + 1 });
    this.onChange(id);
    return true;
  }

  skip(): void {
    // No name is past a limit.
  }
}
