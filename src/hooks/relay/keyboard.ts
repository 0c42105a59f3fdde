import { setTimeout as sleep } from 'node:timers/promises';
import { stateOf, type Box } from './inputBox';
import type { PromptRules } from '../../api';
import { faultOfText, type Key, type Outcome } from './protocol';
import type { Screen } from './screen';

/** By this long after a key, the screen shows what it did. */
const QUIET = 250;
const LONGEST_ECHO = 3000;
const LOOK_EVERY = 10;
const MOST_LINES = 200;

/** What a terminal sends by itself: mouse and focus reports, and answers to queries. */
const REPORTS =
  // eslint-disable-next-line no-control-regex -- they are escape sequences
  /\x1b(?:\[(?:<[\d;]+[Mm]|[IO]|[?>][\d;]*(?:[cnuR]|\$y)|[\d;]+[Rnt])|[\]P][^\x07\x1b]*(?:\x07|\x1b\\))/g;

/** The one way into the agent, for the user's keys and for ours. They never mix. */
export class Keyboard {
  private lastKeyAt = -Infinity;
  private heldKeys: Buffer[] | null = null;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly write: (data: Buffer | string) => void,
    private readonly screen: Screen,
    private readonly rules: PromptRules | null,
  ) {}

  fromUser(bytes: Buffer): void {
    if (this.heldKeys) return void this.heldKeys.push(bytes);
    this.write(bytes);
    if (bytes.toString('latin1').replace(REPORTS, '')) this.lastKeyAt = performance.now();
  }

  /** Why a text may never be typed, or null if it may. */
  faultOf(text: string): string | null {
    const sign = this.rules?.otherMarkers.map((marker) => marker.trim()).find((mark) => text.trim().startsWith(mark));
    return sign ? `A text that starts with "${sign}" would not be sent as a message.` : faultOfText(text);
  }

  /** Pastes the text, and presses Enter only after seeing it alone in the box of an agent that is still idle. */
  type(text: string): Promise<Outcome> {
    return this.alone(async (rules) => {
      if (performance.now() - this.lastKeyAt < QUIET) return 'user-typing';
      const state = stateOf(await this.look());
      if (state !== 'empty') return state;
      if (this.screen.isWarmingUp) return 'starting';

      // The space closes any list of completions, which would take the Enter, and disarms a final backslash.
      this.write(`\x1b[200~${text} \x1b[201~`);
      const holdsText = (box: Box | null) => box !== null && shows(box, text, rules);
      if (!(await this.sees(holdsText))) return 'unconfirmed';
      if (this.screen.box?.isBusy) return (await this.emptyBox(rules)) === 'done' ? 'busy' : 'unconfirmed';
      this.write('\r');
      return (await this.sees((box) => !holdsText(box))) ? 'done' : 'unconfirmed';
    });
  }

  press(key: Key): Promise<Outcome> {
    return this.alone(async (rules) => {
      if (key === 'empty-input') return this.emptyBox(rules);
      // In a permission dialog, the key for the next mode picks "allow all".
      const box = await this.look();
      if (key === 'next-mode' && !box) return 'hidden';
      if (key === 'next-mode' && box?.isBusy) return 'busy';
      this.write(key === 'interrupt' ? rules.keys.interrupt : rules.keys.nextMode);
      // An escape with another key right behind it reads as Alt and that key.
      await sleep(QUIET);
      return 'done';
    });
  }

  private async emptyBox(rules: PromptRules): Promise<Outcome> {
    for (let line = 0; line < MOST_LINES; line++) {
      const box = await this.look();
      if (!box) return 'hidden';
      if (box.isEmpty) return 'done';
      this.write(rules.keys.deleteLine);
      if (!(await this.sees((next) => next?.shape !== box.shape))) break;
    }
    return 'draft';
  }

  /** Runs one action at a time, and keeps the user's keys for afterwards. */
  private alone(action: (rules: PromptRules) => Promise<Outcome>): Promise<Outcome> {
    const outcome = this.turn.then(async () => {
      if (!this.rules) return 'hidden';
      const held: Buffer[] = (this.heldKeys = []);
      try {
        return await action(this.rules);
      } finally {
        this.heldKeys = null;
        for (const bytes of held) this.fromUser(bytes);
      }
    });
    this.turn = outcome.catch(() => undefined);
    return outcome;
  }

  private async look(): Promise<Box | null> {
    return (await this.sees(() => true)) ? this.screen.box : null;
  }

  private async sees(check: (box: Box | null) => boolean): Promise<boolean> {
    for (const deadline = performance.now() + LONGEST_ECHO; ; await sleep(LOOK_EVERY)) {
      await this.screen.catchUp();
      if (!this.screen.isMidFrame && check(this.screen.box)) return true;
      if (performance.now() > deadline) return false;
    }
  }
}

/** A low box shows only the end of a text. Terminals disagree on the width of symbols, so those are left out. */
function shows(box: Box, text: string, rules: PromptRules): boolean {
  if (box.isEmpty || !box.takesMessage) return false;
  const bare = (words: string) => words.normalize().replace(/[^\p{L}\p{N}]/gu, '');
  const [shown, sent] = [bare(box.beforeCursor), bare(text)];
  return (shown ? sent.endsWith(shown) : !sent) || new RegExp(rules.foldedPaste, 'u').test(box.beforeCursor.trim());
}
