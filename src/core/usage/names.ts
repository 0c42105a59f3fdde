/** Numbers for strings that repeat, so that a table's rows can be of fixed width. 0 stands for null. */
export class Names {
  private readonly numbers = new Map<string, number>();
  readonly list: string[] = [];

  numberOf(name: string | null): number {
    if (name === null) return 0;
    let number = this.numbers.get(name);
    if (number === undefined) {
      number = this.list.push(name);
      this.numbers.set(name, number);
    }
    return number;
  }

  nameOf(number: number): string | null {
    return number === 0 ? null : (this.list[number - 1] ?? null);
  }
}
