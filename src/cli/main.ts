import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { homedir } from 'node:os';
import { version } from '../../package.json';
import { lookoutHome } from '../core/config';
import { causeOf, codeOf } from '../core/io/errors';
import { exitPromptly } from '../core/io/exit';
import { calendarFor, parseDay } from '../core/model/days';
import { printable } from '../core/model/text';
import { providers } from '../core/providers';
import { findRoots } from '../core/roots';
import { GROUPINGS } from '../core/usage/report';
import type { Host } from './host';
import type { SearchOptions } from './search';
import { addManageCommands } from './manageCommands';
import { addSetupCommands } from './setupCommands';
import { Terminal } from './terminal';
import type { UsageOptions } from './usage';

const FAILURE = 1;
const WRONG_USAGE = 2;

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError('It is a whole number, from 1 to 99,999.');
  return Number(text);
}

function parseDate(text: string): number {
  const day = parseDay(text);
  if (day === null) throw new InvalidArgumentError('A date is YYYY-MM-DD, and must exist.');
  return day;
}

function parseZone(zone: string): string {
  try {
    calendarFor(zone);
    return zone;
  } catch {
    throw new InvalidArgumentError('A time zone is an IANA name, such as Europe/Paris or UTC.');
  }
}

/** Each command's code is loaded only when it runs: start-up is most of a small run. */
function createProgram(host: Host): Command {
  const program = new Command('lookout')
    .description('See which agent session needs you, and what each has cost.')
    .version(version)
    .showHelpAfterError('Run "lookout --help" for usage.')
    .exitOverride();
  const command = (name: string, description: string) => program.command(name).description(description);
  const json = ['--json', 'print JSON'] as const;

  command('sessions', 'list open sessions')
    .option('--all', 'list every session that has a transcript')
    .option(...json)
    .action(async (options: object) => (await import('./live')).listSessions(host, options));
  command('show <id>', 'show one session; a unique prefix of its id is enough')
    .option(...json)
    .action(async (id: string, options: object) => (await import('./live')).showSession(host, id, options));
  command('advise [id]', 'say what to change in one session, or add up the recent ones')
    .option('--days <number>', 'how far back is recent', parseCount, 30)
    .option(...json)
    .action(async (id: string | undefined, options: { days: number }) =>
      (await import('./live')).adviseOn(host, id, options),
    );
  command('watch', 'keep a live board in the terminal')
    .option('--json', 'print a line of JSON at the start and on each change')
    .action(async (options: object) => (await import('./live')).watchSessions(host, options));
  command('serve', 'serve the sidebar, the dashboard and search as web pages, to this machine only')
    .option('--port <number>', 'the port to listen on (default: any free one)', parsePort)
    .option('--demo', 'show invented sessions')
    .option('--demo-if-empty', 'show invented sessions if there are no real ones')
    .action(async (options: object) => (await import('./serve')).serve(host, options));
  const filtered = (name: string, description: string) =>
    command(name, description)
      .option('--since <date>', 'the first day, as YYYY-MM-DD', parseDate)
      .option('--until <date>', 'the last day, included', parseDate)
      .option('--project <name>', 'only this project: its folder’s name or path')
      .addOption(new Option('--agent <id>', 'only this agent').choices(providers.map(({ id }) => id)))
      .hook('preAction', (own) => {
        const { since = -Infinity, until = Infinity } = own.opts<{ since?: number; until?: number }>();
        if (since > until) own.error('error: --since is later than --until');
      });
  filtered('search <text...>', 'find a text in prompts, replies and tool calls, newest first')
    .option('--limit <number>', 'the most matches to give', parseCount, 1000)
    .option(...json)
    .action(async (words: string[], options: SearchOptions, search: Command) => {
      if (!words.join('').trim()) search.error('error: there is no text to search for');
      await (await import('./live')).searchSessions(host, words.join(' '), options);
    });
  filtered('usage', 'report tokens and cost, from a history that outlives the transcripts')
    .addOption(new Option('--by <grouping>', 'what each row is').choices(GROUPINGS).default('day'))
    .option('--timezone <zone>', 'where days begin and end (default: here)', parseZone)
    .option('--model <name>', 'only this model, or this family, such as opus')
    .option(...json)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .action(async (options: UsageOptions) => (await import('./usage')).reportUsage(host, options));
  command('limits', 'show how much of each of your plan’s limits is used')
    .option(...json)
    .action(async (options: object) => (await import('./live')).showLimits(host, options));
  addManageCommands(program, host);
  addSetupCommands(command('setup', 'change an agent’s settings: hooks, the status line wrapper and more'), host);
  command('mcp', 'serve the update_state tool on stdio').action(async () => {
    await import('../mcp');
  });
  command('doctor', 'report the folders searched, versions, skipped lines and unpriced models')
    .option(...json)
    .action(async (options: object) => (await import('./live')).doctor(host, options));
  return program;
}

async function main(): Promise<void> {
  const { env, stdout, stderr } = process;
  // A reader such as `head` may close the pipe early, and that is no failure.
  stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : FAILURE));
  const host: Host = {
    env,
    version,
    assets: __dirname,
    home: lookoutHome(env, homedir()),
    userHome: homedir(),
    roots: findRoots(providers, env, homedir()),
    terminal: new Terminal(stdout, stderr, env),
    input: () => process.stdin,
  };
  try {
    await createProgram(host).parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    } else {
      // A message may quote a title or a path, so only a list of messages makes several lines.
      const lines = error instanceof AggregateError ? (error.errors as unknown[]) : [error];
      stderr.write(`lookout: ${lines.map(causeOf).map(printable).join('\n')}\n`);
      process.exitCode = FAILURE;
    }
  }
  process.once('beforeExit', exitPromptly);
}

void main();
