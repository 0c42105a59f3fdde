import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { lookout, startLookout } from '../support/cli';
import { assertHas } from '../support/lines';
import { useSandbox } from '../support/sandbox';

describe('lookout serve', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  async function serve(...args) {
    const { child, lines } = await startLookout(sandbox, ['serve', ...args], { TMPDIR: sandbox.folder('tmp') });
    const url = new URL(lines[0]);
    const ask = async (path, options) => (await once(request(url.origin, { path, ...options }).end(), 'response'))[0];
    const layout = async () => {
      const events = await ask(`/events${url.search}`);
      for await (const line of createInterface(events)) {
        const message = line && JSON.parse(line.slice('data: '.length));
        if (!message || message.layout.loading) continue;
        events.destroy();
        return message.layout;
      }
    };
    return { child, url, layout, status: async (...details) => (await ask(...details)).resume().statusCode };
  }

  it('serves only on loopback, and only with the token and its own Host', async () => {
    const { url, status } = await serve();
    assert.equal(url.hostname, '127.0.0.1');
    for (const path of ['/', '/events']) {
      assert.equal(await status(path + url.search), 200);
      assert.equal(await status(path), 403);
      assert.equal(await status(`${path}?token=${'x'.repeat(32)}`), 403);
      assert.equal(await status(path + url.search, { headers: { host: `127.0.0.1.example.com:${url.port}` } }), 403);
    }
    assert.equal(await status(`/../package.json${url.search}`), 404);
    assert.equal(await status(`/${url.search}`, { method: 'DELETE' }), 405);
  });

  it('plays a labelled demo only when there are no sessions, and cleans up after it', async () => {
    const demo = await serve('--demo-if-empty');
    assertHas(await demo.layout(), { demo: true, needYou: 2, failed: 1, working: 2 });
    assert.equal(existsSync(join(sandbox.home, '.lookout')), false);
    demo.child.kill('SIGTERM');
    await once(demo.child, 'exit');
    assert.deepEqual([readdirSync(sandbox.folder('tmp')), existsSync(sandbox.root)], [[], false]);

    sandbox.session().announce('busy');
    assertHas(await (await serve('--demo-if-empty')).layout(), { demo: false, working: 1 });
  });

  it('says when its port is taken', async () => {
    const { url } = await serve();
    const { status, stderr } = lookout(sandbox, ['serve', '--port', url.port]);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`cannot listen on port ${url.port}: address already in use`));
  });
});
