import type { EngineThread } from '../../core/engineThread';
import type { Answer, Question } from '../../protocol';

/** A question that stays open, and may be reworded. Its last answer stands until the next one comes. */
export class Asked {
  answer: Answer | null = null;
  /** Settles when the question as it is now has been answered, or withdrawn. */
  answered = Promise.resolve();
  private wording = '';
  private stop: () => void = () => undefined;

  constructor(
    private readonly engine: Pick<EngineThread, 'ask'>,
    private readonly onAnswer: () => void,
  ) {}

  ask(question: Question): this {
    const wording = JSON.stringify(question);
    if (wording === this.wording) return this;
    this.stop();
    this.wording = wording;
    this.answered = new Promise((resolve) => {
      const withdraw = this.engine.ask(question, (answer) => {
        this.answer = answer;
        resolve();
        this.onAnswer();
      });
      this.stop = () => {
        withdraw();
        resolve();
      };
    });
    return this;
  }

  /** It can be asked again. */
  dispose(): void {
    this.stop();
    this.wording = '';
  }
}
