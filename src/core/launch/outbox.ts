import { SECOND } from '../../format';
import { faultOfText, type Key, type Outcome, type PromptState } from '../../hooks/relay/protocol';
import { causeOf } from '../io/errors';
import type { SessionState } from '../model/session';
import { printable } from '../model/text';

/** Longer than an agent's own report of its state lags its screen. */
const SETTLE = 400;
/** After this, what is in the input box is no longer what the user asked to have cleared. */
const LONGEST_CLEAR = 5 * SECOND;

export const HOLD_REASONS = {
  starting: 'the session is not ready',
  busy: 'the agent is working',
  asking: 'the agent is waiting for your answer',
  draft: 'there is text in the input box',
  hidden: 'the input box is not showing',
  'user-typing': 'you are typing',
} as const;
export type HoldReason = keyof typeof HOLD_REASONS;

export interface Held {
  id: number;
  text: string;
}

interface Entry extends Held {
  topic?: string;
  /** While true, a draft that is in its way is deleted. */
  emptiesInput?: boolean;
}

export interface Typist {
  type(text: string): Promise<Outcome>;
  press(key: Key): Promise<Outcome>;
}

export interface OutboxListener {
  /** `held` or `reason` has changed. */
  onChange(): void;
  /** A text was given up. It is never tried twice, since it may have arrived. */
  onDropped(text: string, why: string): void;
}

/** One session's text that waits, in order, for an idle and empty prompt. */
export class Outbox {
  private entries: Entry[] = [];
  private state: SessionState | null = null;
  private prompt: PromptState = 'hidden';
  private refusal: HoldReason | null = null;
  private typing: Entry | null = null;
  private steps = 0;
  private nextId = 1;
  private told = JSON.stringify([[], null]);

  constructor(
    private readonly typist: Typist,
    private readonly listener: OutboxListener,
  ) {}

  get held(): Held[] {
    return this.entries.map(({ id, text }) => ({ id, text }));
  }

  /** Why the first text waits. Null when there is none, or it is on its way. */
  get reason(): HoldReason | null {
    return this.entries.length === 0 || this.typing ? null : (this.obstacle() ?? this.refusal);
  }

  /** `state` is null while the agent has not said. */
  observe(state: SessionState | null, prompt: PromptState): void {
    this.state = state;
    this.prompt = prompt;
    this.advance();
  }

  /** Line breaks become spaces. A text replaces a held one of the same `topic`. Returns its id. */
  send(words: string, topic?: string): number {
    const text = printable(words).trim();
    const fault = faultOfText(text);
    if (fault) throw new Error(fault);
    if (topic) this.remove((entry) => entry.topic === topic);
    const id = this.nextId++;
    this.entries.push({ id, text, topic });
    this.advance();
    return id;
  }

  /** Interrupts, empties the input, and sends `line`. What was held for the old conversation is dropped. */
  clear(line: string): void {
    // A second interrupt would open a menu.
    if (this.entries.some((entry) => entry.emptiesInput)) return;
    for (const { text } of this.remove(() => true))
      if (text !== line) this.listener.onDropped(text, 'The session was cleared first.');
    const entry: Entry = { id: this.nextId++, text: line, emptiesInput: true };
    this.entries.push(entry);
    setTimeout(() => (entry.emptiesInput = false), LONGEST_CLEAR).unref();
    const obstacle = this.obstacle();
    const isAtRest = obstacle === 'starting' || obstacle === 'draft' || (obstacle === null && !this.typing);
    if (!isAtRest) void this.step(entry, () => this.typist.press('interrupt'));
    this.advance();
  }

  /** Cancels one text, or all. One that is being typed cannot be called back. */
  cancel(id?: number): void {
    this.remove((entry) => id === undefined || entry.id === id);
    this.advance();
  }

  /** Sends nothing more. */
  dispose(): void {
    this.entries = [];
    this.told = JSON.stringify([[], null]);
  }

  private obstacle(): HoldReason | null {
    if (this.state === null || this.state === 'closed') return 'starting';
    if (this.state === 'needs-input') return 'asking';
    if (this.state === 'working') return 'busy';
    return this.prompt === 'empty' ? null : this.prompt;
  }

  private advance(): void {
    const [next] = this.entries;
    if (next && this.steps === 0) {
      const obstacle = this.obstacle();
      if (obstacle === null) void this.step(next, () => this.type(next));
      else if (obstacle === 'draft' && next.emptiesInput) void this.step(next, () => this.typist.press('empty-input'));
    }
    const now = JSON.stringify([this.held, this.reason]);
    if (now === this.told) return;
    this.told = now;
    this.listener.onChange();
  }

  private async type(entry: Entry): Promise<void> {
    this.typing = entry;
    this.refusal = null;
    const outcome = await this.typist.type(entry.text).finally(() => (this.typing = null));
    if (outcome === 'unconfirmed') throw new Error('It was typed, but not seen to be sent. Look at the terminal.');
    if (outcome === 'done') this.remove((other) => other === entry);
    else this.refusal = outcome;
  }

  /** Nothing else starts until the action has ended and its effect has had time to be reported. */
  private async step(entry: Entry, action: () => Promise<unknown>): Promise<void> {
    this.steps++;
    try {
      await action();
    } catch (error) {
      if (this.remove((other) => other === entry).length > 0) this.listener.onDropped(entry.text, causeOf(error));
    }
    this.advance();
    setTimeout(() => {
      this.steps--;
      this.advance();
    }, SETTLE).unref();
  }

  private remove(matches: (entry: Entry) => boolean): Entry[] {
    const removed = this.entries.filter((entry) => entry !== this.typing && matches(entry));
    this.entries = this.entries.filter((entry) => !removed.includes(entry));
    return removed;
  }
}
