import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Agent, AgentProvider, Launcher } from '../api';
import { SHELL } from '../core/fleet/berth';
import type { Guest } from '../core/guests/guest';
import type { GuestNews } from '../core/guests/report';
import { profiles } from '../core/providers/profiles';

/** Any agent, whatever its keeper takes. */
export type AnyAgent = Agent<never>;
export type Launchable = AnyAgent & { launcher: Launcher };

/** The built-in agents, and the guests that other extensions have registered in this window. */
export class Agents {
  private readonly guests = new Map<string, Guest>();

  constructor(
    private readonly assets: string,
    private readonly tell: (news: GuestNews) => void,
  ) {}

  get all(): AnyAgent[] {
    return [...profiles, ...[...this.guests.values()].map(({ agent }) => agent)];
  }

  get launchable(): Launchable[] {
    return this.all.filter((agent): agent is Launchable => agent.launcher !== undefined);
  }

  find(id: string): AnyAgent | undefined {
    return profiles.find((profile) => profile.id === id) ?? this.guests.get(id)?.agent;
  }

  /** By its id, or by the key of one of its sessions. */
  guest(name: string): Guest | undefined {
    return this.guests.get(name.split(':', 1).join());
  }

  canRead(id: string): boolean {
    return this.guest(id)?.isReadable ?? profiles.some((profile) => profile.id === id);
  }

  register(provider: AgentProvider): { dispose(): void } {
    // Most windows never have a guest, and should not pay to load their checks.
    const bundle = join(this.assets, 'guest.cjs');
    const { Guest } = createRequire(bundle)(bundle) as typeof import('../core/guests/guest');
    const guest = new Guest(provider, (report) => this.tell({ guest: report.id, report }));
    const { id } = guest.agent;
    if (id === SHELL || this.find(id)) throw new Error(`Lookout already has a provider with the id "${id}".`);
    guest.start();
    this.guests.set(id, guest);
    this.tell({ guest: id, report: guest.report });
    return {
      dispose: () => {
        if (this.guests.get(id) !== guest) return;
        guest.dispose();
        this.guests.delete(id);
        this.tell({ guest: id, report: null });
      },
    };
  }

  refresh(): void {
    for (const guest of this.guests.values()) guest.refresh();
  }

  dispose(): void {
    for (const guest of this.guests.values()) guest.dispose();
    this.guests.clear();
  }
}
