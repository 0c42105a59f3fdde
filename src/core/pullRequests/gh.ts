import { execFile, type ExecFileException } from 'node:child_process';
import { SECOND } from '../../format';
import { causeOf } from '../io/errors';
import { faultOfFolder } from '../launch/checks';
import { findOnPath, type Machine } from '../launch/findProgram';
import { parseObject } from '../model/json';
import { oneLine } from '../model/text';
import { decodePullRequest, FIELDS, type PullRequestAnswer } from './pullRequest';

const TIMEOUT = 15 * SECOND;
const NEEDS_LOGIN = 4;
/** gh exits with 1 for these as for any failure. Each means that no pull request can exist. */
const NONE = /no (open )?pull requests found|not on any branch|not a git repository|no git remotes found/;
const QUIET = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
  // It would name one repository for every folder.
  GH_REPO: undefined,
  // git's messages are passed on, and must be in English to be known.
  LC_ALL: 'C',
};

const couldNotAsk = (why: string): PullRequestAnswer => ({ kind: 'could-not-ask', why });

/**
 * Asks about the branch that is checked out in `folder`. The branch is not named: gh would take "123" for a number, and
 * would not follow it to a fork.
 */
export function askGh(
  folder: string,
  machine: Machine,
  { signal, timeout = TIMEOUT }: { signal?: AbortSignal; timeout?: number } = {},
): Promise<PullRequestAnswer> {
  const gh = findOnPath(machine.platform === 'win32' ? 'gh.exe' : 'gh', machine);
  if (!gh) return Promise.resolve(couldNotAsk('gh is not on PATH. Install it from https://cli.github.com.'));
  const fault = faultOfFolder(folder);
  if (fault) return Promise.resolve(couldNotAsk(fault));
  const options = { cwd: folder, env: { ...machine.env, ...QUIET }, timeout, signal, windowsHide: true };
  return new Promise((resolve) => {
    execFile(gh, ['pr', 'view', '--json', FIELDS.join(',')], options, (error, output, complaint) =>
      resolve(error ? readFailure(error, complaint) : readOutput(output)),
    );
  });
}

function readFailure(error: ExecFileException, complaint: string): PullRequestAnswer {
  if (error.killed) return couldNotAsk('gh did not answer in time.');
  if (NONE.test(complaint)) return { kind: 'none' };
  if (error.code === NEEDS_LOGIN) return couldNotAsk('gh is not signed in. Run "gh auth login".');
  return couldNotAsk(oneLine(complaint) ?? oneLine(causeOf(error)) ?? 'gh failed.');
}

function readOutput(output: string): PullRequestAnswer {
  const pullRequest = decodePullRequest(parseObject(output) ?? {});
  return pullRequest ? { kind: 'found', pullRequest } : couldNotAsk('gh’s answer is not a pull request.');
}
