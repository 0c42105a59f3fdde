import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { writeWhole } from '../../../src/core/io/writeWhole';
import { useSandbox } from '../../support/sandbox';

describe('replacing a file that Windows says is in use', () => {
  const inUse = Object.assign(new Error('in use'), { code: 'EPERM', syscall: 'rename' });
  let sandbox, path, rename;
  useSandbox((next) => (sandbox = next));
  beforeEach(() => {
    fs.writeFileSync((path = join(sandbox.home, 'settings.json')), 'old');
    rename = sinon.stub(fs, 'renameSync');
    sandbox.onDispose(() => rename.restore());
  });
  const contents = () => fs.readdirSync(sandbox.home).map((name) => fs.readFileSync(join(sandbox.home, name), 'utf8'));

  it('tries again, after another last check', () => {
    rename.callThrough().onFirstCall().throws(inUse);
    const lastCheck = sinon.spy();
    writeWhole(path, 'new', { lastCheck });
    assert.deepEqual([contents(), lastCheck.callCount], [['new'], 2]);
  });

  it('gives up in the end, and leaves only the old file', () => {
    rename.throws(inUse);
    assert.throws(() => writeWhole(path, 'new'), inUse);
    assert.deepEqual(contents(), ['old']);
  });
});
