import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EngineThread } from '../../src/core/engineThread';
import { PROJECT, until, useSandbox } from '../support/sandbox';

const WORKER = join(PROJECT, 'dist', 'worker.cjs');

describe('the engine’s thread', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  function start(script) {
    const seen = { sessions: [], errors: [] };
    const thread = new EngineThread(
      script,
      { env: {}, home: sandbox.home, extraRoots: {} },
      { snapshot: ({ sessions }) => (seen.sessions = sessions), crashed: (error) => seen.errors.push(error.message) },
    );
    sandbox.onDispose(() => thread.dispose());
    return seen;
  }

  it('sends only the sessions that changed', async () => {
    const [changing] = ['One', 'Two'].map((title) => sandbox.session().title(title).announce('idle'));
    const seen = start(WORKER);
    const unchanged = await until(() => seen.sessions.find(({ title }) => title === 'Two'));
    changing.title('Renamed');
    await until(() => seen.sessions.some(({ title }) => title === 'Renamed'));
    assert.ok(seen.sessions.includes(unchanged));
  });

  it('reports a crash, and starts again', async () => {
    sandbox.session().announce('busy');
    const script = join(sandbox.home, 'worker.cjs');
    writeFileSync(script, 'throw new Error("broken")');
    const seen = start(script);
    await until(() => seen.errors.includes('broken'));
    writeFileSync(script, `require(${JSON.stringify(WORKER)})`);
    await until(() => seen.sessions[0]?.state === 'working');
  });
});
