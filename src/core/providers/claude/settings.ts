import { join } from 'node:path';
import { loadJson } from '../../io/loadJson';
import { asNumber, asObject, parseJson, type JsonObject } from '../../model/json';
import type { Environment } from '../provider';
import type { WindowSettings } from './context';

const DEFAULT_RETENTION_DAYS = 30;

/** Reads the few Claude settings that bear on a number, from the user's and the project's files. */
export class SettingsReader {
  private readonly files = new Map<string, JsonObject>();

  constructor(
    private readonly root: string,
    private readonly env: Environment,
  ) {}

  forget(): void {
    this.files.clear();
  }

  retentionDays(): number {
    return asNumber(this.load(join(this.root, 'settings.json')).cleanupPeriodDays) ?? DEFAULT_RETENTION_DAYS;
  }

  window(cwd: string | null): WindowSettings {
    const project = cwd ? ['settings.json', 'settings.local.json'].map((name) => join(cwd, '.claude', name)) : [];
    const layers = [join(this.root, 'settings.json'), ...project].map((path) => this.load(path));
    const last = (objects: JsonObject[], key: string) => objects.findLast((object) => key in object)?.[key];
    const variable = (name: string) => {
      const value = last([this.env, ...layers.map((layer) => asObject(layer.env))], name);
      return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
    };
    return {
      autoCompact: last(layers, 'autoCompactEnabled') !== false,
      autoCompactWindow:
        windowIn(Number(variable('CLAUDE_CODE_AUTO_COMPACT_WINDOW'))) ?? windowIn(last(layers, 'autoCompactWindow')),
      largeWindows: !/^(1|true|yes|on)$/i.test(variable('CLAUDE_CODE_DISABLE_1M_CONTEXT')),
    };
  }

  /** Claude Code ignores a settings file that it cannot parse, so Lookout does too. */
  private load(path: string): JsonObject {
    let settings = this.files.get(path);
    if (!settings) {
      const loaded = loadJson(path, parseJson);
      settings = loaded.kind === 'ok' ? loaded.value : {};
      this.files.set(path, settings);
    }
    return settings;
  }
}

function windowIn(value: unknown): number | null {
  const tokens = asNumber(value);
  return tokens !== null && tokens >= 100_000 ? tokens : null;
}
