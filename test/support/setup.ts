import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sh } from '../../src/hooks/install/shells';
import { applyPlan, planDisable, planEnable, planSetting, planUndo, setupStatus } from '../../src/hooks/setup';
import { PROJECT } from './sandbox';

export const AWKWARD_HOME = "Zoë O'Neil’s $(home) `x`";

/** One user's Claude settings and Lookout folder, in a home whose path needs every kind of quoting. */
export class UserSetup {
  constructor(sandbox, { shell = sh, name = AWKWARD_HOME } = {}) {
    this.folder = sandbox.folder(name);
    this.home = join(this.folder, '.lookout');
    this.context = { home: this.home, assets: join(PROJECT, 'src', 'hooks'), shell };
    this.target = { agent: 'claude', root: join(this.folder, '.claude'), project: sandbox.folder(name, 'shop') };
    this.file = join(this.target.root, 'settings.json');
    this.projectFile = join(this.target.project, '.claude', 'settings.json');
    this.localFile = join(this.target.project, '.claude', 'settings.local.json');
  }

  write(content, file = this.file) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }

  bytes = (file = this.file) => (existsSync(file) ? readFileSync(file) : null);
  text = (file = this.file) => this.bytes(file)?.toString() ?? null;
  values = (file = this.file) => JSON.parse(this.text(file)?.trim() || '{}');

  plan = (feature) => planEnable(this.context, this.target, feature);
  enable = async (feature) => applyPlan(this.plan(feature));
  disable = async (feature) => applyPlan(planDisable(this.context, this.target, feature));
  set = async (name, value, scope = 'user') => applyPlan(planSetting(this.home, this.target, { name, value, scope }));
  undo = async (id) => applyPlan(planUndo(this.home, id));
  status = (feature) => setupStatus(this.context, this.target).features.find((one) => one.feature === feature);
}

export const commandEntry = (command, options) => ({ type: 'command', command, ...options });
