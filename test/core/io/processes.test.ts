import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { parseProcessList, Processes } from '../../../src/core/io/processes';
import { useSandbox } from '../../support/sandbox';

describe('processes', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('lists a process’s ancestors, nearest first', () => {
    assert.equal(new Processes().ancestorsIfRunning(sandbox.idleProcess().pid, null, Date.now())[0], process.pid);
  });

  (existsSync('/bin/ps') ? it : it.skip)('uses ps where there is no /proc, and knows a reused pid by its start', () => {
    const { pid } = sandbox.idleProcess();
    const processes = new Processes('darwin');
    assert.equal(processes.ancestorsIfRunning(pid, null, Date.now())[0], process.pid);
    assert.equal(processes.ancestorsIfRunning(pid, null, Date.now() - 60_000), null);
    assert.equal(processes.stillRuns(2 ** 30, null), false);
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
