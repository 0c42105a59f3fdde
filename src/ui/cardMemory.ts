import type * as vscode from 'vscode';
import { arrangementFrom, type Arrangement } from '../core/fleet/arrangement';
import type { Session } from '../core/model/session';
import { markRead, readMarksFrom, type ReadMarks } from '../core/view/readMarks';

const MARKS_KEY = 'readMarks';
const ARRANGEMENT_KEY = 'arrangement';

/** What the user has read and arranged. All windows share it, so each change starts from what is stored. */
export class CardMemory {
  marks: ReadMarks;
  arrangement: Arrangement;

  constructor(private readonly state: vscode.Memento) {
    [this.marks, this.arrangement] = this.stored();
    if (state.get(MARKS_KEY) === undefined) void state.update(MARKS_KEY, this.marks);
  }

  reload(): void {
    [this.marks, this.arrangement] = this.stored();
  }

  markRead(session: Session): void {
    if (markRead(this.marks, session, Date.now()) === this.marks) return;
    this.reload();
    void this.state.update(MARKS_KEY, (this.marks = markRead(this.marks, session, Date.now())));
  }

  arrange(change: (arrangement: Arrangement) => Arrangement): void {
    if (change(this.arrangement) === this.arrangement) return;
    this.reload();
    void this.state.update(ARRANGEMENT_KEY, (this.arrangement = change(this.arrangement)));
  }

  private stored(): [ReadMarks, Arrangement] {
    return [readMarksFrom(this.state.get(MARKS_KEY), Date.now()), arrangementFrom(this.state.get(ARRANGEMENT_KEY))];
  }
}
