/** Numbers for strings that repeat, so that a table's rows can be of fixed width. 0 stands for null. */
export class Names {
  private readonly numbers = new Map<string, number>();
  readonly byNumber: (string | null)[] = [null];

  numberOf(name: string | null): number {
    if (name === null) return 0;
    let number = this.numbers.get(name);
    if (number === undefined) {
      number = this.byNumber.push(name) - 1;
      this.numbers.set(name, number);
    }
    return number;
  }

  nameOf(number: number): string | null {
    return this.byNumber[number] ?? null;
  }

  list(): string[] {
    return [...this.numbers.keys()];
  }
}
