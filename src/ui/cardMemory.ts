import type * as vscode from 'vscode';
import { arrangementFrom, type Arrangement } from '../core/fleet/arrangement';
import { whereaboutsFrom, withWindow, type Whereabouts } from '../core/fleet/whereabouts';
import type { Session } from '../core/model/session';
import { markRead, readMarksFrom, type ReadMarks } from '../core/view/readMarks';

const MARKS_KEY = 'readMarks';
const ARRANGEMENT_KEY = 'arrangement';
const WHEREABOUTS_KEY = 'whereabouts';

/** What the user has read and arranged. All windows share it, so each change starts from what is stored. */
export class CardMemory {
  marks: ReadMarks;
  arrangement: Arrangement;

  constructor(private readonly state: vscode.Memento) {
    [this.marks, this.arrangement] = this.stored();
    if (state.get(MARKS_KEY) === undefined) void state.update(MARKS_KEY, this.marks);
  }

  get whereabouts(): Whereabouts {
    return whereaboutsFrom(this.state.get(WHEREABOUTS_KEY));
  }

  /** Tells the other windows which of the `open` sessions are in this one. */
  noteWindow(name: string, here: readonly Session[], open: readonly Session[]): void {
    const known = this.whereabouts;
    const next = withWindow(known, name, here, open);
    if (next !== known) void this.state.update(WHEREABOUTS_KEY, next);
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
