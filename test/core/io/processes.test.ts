import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { parseProcessList, Processes } from '../../../src/core/io/processes';
import { writeProgram } from '../../support/programs';
import { until, useSandbox } from '../../support/sandbox';

describe('processes', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('lists a process’s ancestors, nearest first', () => {
    assert.equal(new Processes().ancestorsIfRunning(sandbox.idleProcess().pid, null, Date.now())[0], process.pid);
  });

  (process.platform === 'linux' ? describe : describe.skip)('that are checked every second', () => {
    const openFilesOf = (pid) =>
      readdirSync('/proc/self/fd')
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter((link) => lstatSync(link, { throwIfNoEntry: false }) && readlinkSync(link).startsWith(`/proc/${pid}/`));

    it('are seen to die, also when their parent leaves them as zombies', async () => {
      const parent = sandbox.spawn('sh', ['-c', 'sleep 60 & echo $!; exec sleep 60']);
      const pid = Number((await once(parent.stdout, 'data'))[0]);
      await until(() => readFileSync(`/proc/${parent.pid}/comm`, 'utf8') === 'sleep\n');
      const processes = new Processes();
      assert.deepEqual([processes.runsOn(pid, null), processes.runsOn(pid, null)], [true, true]);
      process.kill(pid, 'SIGKILL');
      await until(() => readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z '));
      assert.deepEqual([processes.runsOn(pid, null), openFilesOf(pid)], [false, []]);
    });

    it('leave no file open once they have ended and another has come', async () => {
      const clock = sinon.useFakeTimers({ toFake: ['performance'] });
      sandbox.onDispose(() => clock.restore());
      const [processes, first] = [new Processes(), sandbox.idleProcess()];
      for (let check = 0; check < 3; check++) processes.runsOn(first.pid, null);
      assert.equal(openFilesOf(first.pid).length, 1);
      first.kill();
      await once(first, 'exit');
      clock.tick(2000);
      processes.runsOn(sandbox.idleProcess().pid, null);
      assert.deepEqual(openFilesOf(first.pid), []);
    });
  });

  (existsSync('/bin/ps') ? it : it.skip)('uses ps where there is no /proc, and knows a reused pid by its start', () => {
    const { pid } = sandbox.idleProcess();
    const processes = new Processes('darwin');
    assert.equal(processes.ancestorsIfRunning(pid, null, Date.now())[0], process.pid);
    assert.equal(processes.ancestorsIfRunning(pid, null, Date.now() - 60_000), null);
    assert.equal(processes.stillRuns(2 ** 30, null), false);
  });

  it('asks PowerShell once for many, never in the working folder, and takes no younger process for a parent', () => {
    const [agent, shell] = [sandbox.idleProcess().pid, process.pid];
    const rows = [`${agent} ${shell} 09:00`, `${shell} 700 08:00`, '700 4 08:30'];
    const list = rows.map((row) => `echo '${row.replace(/\S+$/, 'Sat, 02 Jan 2021 $&:00 GMT')}'`).join('\n');
    const asked = join(sandbox.home, 'asked');
    writeProgram(join(sandbox.folder('bin'), 'powershell.exe'), `pwd >> ${asked}\n${list}`);
    const path = sinon.stub(process.env, 'PATH').value(sandbox.folder('bin'));
    sandbox.onDispose(() => path.restore());
    const clock = sinon.useFakeTimers({ now: Date.now(), toFake: ['Date'] });
    sandbox.onDispose(() => clock.restore());

    const processes = new Processes('win32');
    assert.deepEqual(
      [agent, shell, process.ppid].map((pid) => processes.ancestorsIfRunning(pid, null, Date.now())),
      [[shell], [], []],
    );
    assert.equal(readFileSync(asked, 'utf8'), `${join(process.execPath, '..')}\n`);
    clock.tick(1);
    processes.ancestorsIfRunning(agent, null, Date.now());
    assert.equal(readFileSync(asked, 'utf8').trim().split('\n').length, 2);
  });

  it('reads the lists of ps and of PowerShell', () => {
    const start = Date.parse('2027-01-02T07:04:05Z');
    const list = parseProcessList(
      '  501     1 Sat Jan  2 07:04:05 2027    \n7044 912 Sat, 02 Jan 2027 07:04:05 GMT\r\n',
    );
    assert.deepEqual(
      [...list],
      [
        [501, { parent: 1, start }],
        [7044, { parent: 912, start }],
      ],
    );
  });
});
