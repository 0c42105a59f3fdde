import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './sandbox';

const KEY = 'made-up-key-for-the-stand-in';

/**
 * Sets the pinned Claude Code up in a sandbox, so that it starts with no dialog and talks only to `apiUrl`.
 * Only a `subscriber` is told of limits.
 */
export function setUpClaude(sandbox, apiUrl, trustedFolders, { subscriber = false, state: moreState = {} } = {}) {
  const projects = Object.fromEntries(trustedFolders.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
  const state = {
    hasCompletedOnboarding: true,
    ...moreState,
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    projects,
  };
  writeFileSync(join(sandbox.home, '.claude.json'), JSON.stringify(state));
  // Always run by this path: a login shell's PATH could lead to another claude.
  const program = join(sandbox.home, 'pinned-claude');
  symlinkSync(join(PROJECT, '.cache', 'claude', 'node_modules', '.bin', 'claude'), program);

  const folder = join(sandbox.root, 'sessions');
  const registry = () =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => /^\d+\.json$/.test(name))
      .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  const env = {
    ANTHROPIC_BASE_URL: apiUrl,
    [subscriber ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL: '1',
    CLAUDE_CODE_TMPDIR: sandbox.folder('tmp'),
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  };
  return { program, env, registry };
}
