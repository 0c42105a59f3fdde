import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { playSound } from '../../src/core/sounds';
import { writeProgram } from '../support/programs';
import { PROJECT, useSandbox } from '../support/sandbox';

describe('sounds', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const at = (name) => join(sandbox.home, name);
  const play = (platform) => playSound('blocked', '/a $(b)', { env: { PATH: sandbox.home }, platform });

  it('are two different, short, audible WAV files', () => {
    const files = ['blocked', 'finished'].map((name) => readFileSync(join(PROJECT, 'dist', 'sounds', `${name}.wav`)));
    assert.notDeepEqual(...files);
    for (const file of files) {
      assert.deepEqual([file.toString('latin1', 8, 12), file.readUInt32LE(40)], ['WAVE', file.length - 44]);
      assert.ok(file.readUInt32LE(40) < file.readUInt32LE(28));
      const peak = Math.max(...new Int16Array(Uint8Array.from(file.subarray(44)).buffer).map(Math.abs));
      assert.ok(peak > 5000 && peak < 20_000);
    }
  });

  it('are played by the first player that works, or by none', async () => {
    assert.equal(await play('linux'), false);
    writeProgram(at('pw-play'), 'exit 1');
    writeProgram(at('paplay'), `echo "$#:$1" > ${at('played')}`);
    writeProgram(at('aplay'), `echo > ${at('twice')}`);
    assert.equal(await play('linux'), true);
    assert.deepEqual([readFileSync(at('played'), 'utf8'), existsSync(at('twice'))], ['1:/a $(b)/blocked.wav\n', false]);
  });

  it("keep their path out of PowerShell's command", async () => {
    writeProgram(at('powershell.exe'), `echo "$LOOKOUT_SOUND $*" > ${at('played')}`);
    await play('win32');
    assert.match(readFileSync(at('played'), 'utf8'), /^\/a \$\(b\)\/blocked.wav -NoProfile [^/]+$/);
  });
});
