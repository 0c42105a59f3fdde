import { execFileSync } from 'node:child_process';
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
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
