import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { DAY } from '../../format';
import { Processes } from '../../core/io/processes';
import { loadStored, storedText } from '../../core/io/stored';
import { exitSchema, launchSchema, type RelayExit, type RelayLaunch } from './protocol';

const addressSchema = z.object({ address: z.string() });

/** The private folder in which relays and their starters leave things for each other. */
export class RelayFolder {
  constructor(readonly path: string) {}

  /** Returns the launch's id. */
  leaveLaunch(launch: RelayLaunch): string {
    const id = randomUUID();
    this.write(`${id}.launch`, launch);
    return id;
  }

  /** A launch can be taken once, so a terminal that the editor revives after a restart starts nothing. */
  takeLaunch(id: string): RelayLaunch | null {
    return this.take(`${id}.launch`, launchSchema);
  }

  leaveExit(id: string, exit: RelayExit): void {
    this.write(`${id}.exit`, exit);
  }

  takeExit(id: string): RelayExit | null {
    return this.take(`${id}.exit`, exitSchema);
  }

  announce(pid: number, address: string): void {
    this.write(`${pid}.address`, { address });
  }

  withdraw(pid: number): void {
    rmSync(join(this.path, `${pid}.address`), { force: true });
  }

  addressOf(pid: number): string | null {
    return this.read(`${pid}.address`, addressSchema)?.address ?? null;
  }

  /** Removes what killed relays left, and what nobody came for. */
  sweep(): void {
    const processes = new Processes();
    for (const name of readdirSync(this.path)) {
      const path = join(this.path, name);
      const pid = /^(\d+)\.(address|sock)$/.exec(name)?.[1];
      const age = Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (pid ? !processes.stillRuns(Number(pid), null) : age > DAY) rmSync(path, { force: true, recursive: true });
    }
  }

  /** Creates the folder, and closes it to other users. */
  secure(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    const stats = lstatSync(this.path);
    if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid))
      throw new Error(`${this.path} is a link, or belongs to another user. Remove it.`);
    chmodSync(this.path, 0o700);
  }

  private write(name: string, value: object): void {
    this.secure();
    const path = join(this.path, name);
    writeFileSync(`${path}.part`, storedText(value), { mode: 0o600 });
    renameSync(`${path}.part`, path);
  }

  private read<T>(name: string, schema: z.ZodMiniType<T>): T | null {
    return loadStored(join(this.path, name), (fields) => schema.safeParse(fields).data ?? null);
  }

  private take<T>(name: string, schema: z.ZodMiniType<T>): T | null {
    const value = this.read(name, schema);
    if (value) rmSync(join(this.path, name), { force: true });
    return value;
  }
}
