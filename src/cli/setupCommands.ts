import { Argument, Option, type Command } from 'commander';
import type { Feature, Scope } from '../hooks/setup';
import type { Host } from './host';
import type { SetupOptions } from './setup';

const FEATURES: Feature[] = ['hooks', 'statusline'];
const SCOPES: Scope[] = ['user', 'project', 'local'];

/** Declares `lookout setup`. The code behind it is a bundle of its own, which other commands never load. */
export function addSetupCommands(setup: Command, host: Host): void {
  const load = () => import('./setup');
  const feature = () => new Argument('<feature>').choices(FEATURES);
  const yes = ['-y, --yes', 'do not ask first'] as const;
  const command = (name: string, description: string) => setup.command(name).description(description);
  const perRoot = (name: string, description: string) =>
    command(name, description).option('--root <folder>', 'only this one of the agents’ folders');
  const inProject = (name: string, description: string) =>
    perRoot(name, description).option('--project <folder>', 'the project whose settings count (default: here)');
  const scoped = (name: string, description: string) =>
    inProject(name, description)
      .addOption(new Option('--scope <scope>', 'which file to change (default: user)').choices(SCOPES))
      .option(...yes);

  inProject('status', 'say whether the hooks and the status line wrapper are on')
    .option('--json', 'print JSON')
    .action(async (options: SetupOptions) => (await load()).showStatus(host, options));
  for (const [name, on, description] of [
    ['enable', true, 'install the hooks, or wrap the status line'],
    ['disable', false, 'remove the hooks, or restore the status line'],
  ] as const) {
    perRoot(name, description)
      .addArgument(feature())
      .option(...yes)
      .action(async (which: Feature, options: SetupOptions) => (await load()).switchFeature(host, which, on, options));
  }
  command('script', 'print the script that a feature runs')
    .addArgument(feature())
    .action(async (which: Feature) => (await load()).showScript(host, which));
  inProject('settings', 'show the model, effort, permission mode and retention, and where each comes from')
    .option('--json', 'print JSON')
    .action(async (options: SetupOptions) => (await load()).showSettings(host, options));
  scoped('set <name> <value>', 'change one of those settings').action(
    async (name: string, value: string, options: SetupOptions) =>
      (await load()).changeSetting(host, name, value, options),
  );
  scoped('unset <name>', 'remove one of those settings').action(async (name: string, options: SetupOptions) =>
    (await load()).changeSetting(host, name, null, options),
  );
  command('undo', 'take back the latest change')
    .option(...yes)
    .action(async (options: SetupOptions) => (await load()).undo(host, options));
}
