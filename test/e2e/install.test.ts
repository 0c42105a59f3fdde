import { execFileSync } from 'node:child_process';
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { icon, name, version } from '../../package.json';
import { PROJECT, useSandbox } from '../support/sandbox';

describe('the npm package', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('runs outside the checkout, with no dependencies', () => {
    const { id } = sandbox.session().announce('busy');
    const folder = sandbox.folder('elsewhere');
    const run = (cwd, program, ...args) =>
      execFileSync(program, args, { cwd, env: sandbox.env, encoding: 'utf8', stdio: 'pipe' });
    run(PROJECT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', folder);
    run(folder, 'npm', 'install', '--offline', '--prefix', folder, `./${readdirSync(folder)[0]}`);
    assert.deepEqual(
      readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.')),
      ['agent-lookout'],
    );
    assert.equal(JSON.parse(run(folder, 'node_modules/.bin/lookout', 'sessions', '--json')).sessions[0].id, id);
  });
});

describe('the .vsix', () => {
  const vsix = join(PROJECT, `${name}-${version}.vsix`);
  const unzip = (flag, path) => execFileSync('unzip', [flag, vsix, `extension/${path}`], { encoding: 'latin1' });

  it('has a terminal library for each platform, and macOS can run its helper', () => {
    const listing = unzip('-Z', 'dist/node-pty/prebuilds/*');
    for (const arch of ['x64', 'arm64']) {
      for (const file of [`linux-${arch}/pty`, `darwin-${arch}/pty`, `win32-${arch}/conpty`])
        assert.ok(listing.includes(`${file}.node`), file);
      assert.match(listing, new RegExp(`^-rwxr-xr-x .*darwin-${arch}/spawn-helper$`, 'm'));
    }
  });

  it('has its icon, and the licence of all that is bundled, embedded, copied or inlined', () => {
    assert.equal(unzip('-p', icon).slice(1, 4), 'PNG');
    const notices = unzip('-p', 'dist/THIRD-PARTY-NOTICES.txt').split(`\n${'-'.repeat(80)}\n\n`);
    for (const one of ['preact', '@xterm/headless', 'fast-uri', 'node-pty', '@pydantic/genai-prices'])
      assert.match(notices.find((notice) => notice.startsWith(`${one} (`)) ?? '', /Copyright[^]*warrant/i, one);
  });
});
