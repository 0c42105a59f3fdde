// Half an hour of 50 busy sessions in a real VS Code, with the sidebar and the dashboard open.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../src/format';
import { Sandbox, until } from '../test/support/sandbox';
import { percentile, report } from './measure';
import { startProbedEditor } from './probedEditor';

const SESSIONS = 50;
const MINUTES = 30;
/** Heaps are still finding their size. */
const WARM_UP_MINUTES = 5;
/** Each session takes a step about this often, which is faster than a model does. */
const STEP_MS = 5000;

function resourcesOf(pid) {
  const infos = readdirSync(`/proc/${pid}/fdinfo`).flatMap((file) => {
    try {
      return readFileSync(`/proc/${pid}/fdinfo/${file}`, 'utf8');
    } catch {
      return [];
    }
  });
  return {
    memory: Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024,
    handles: infos.length,
    watchers: infos.join('').split('inotify wd:').length - 1,
  };
}

function* workOf(session, name) {
  for (let turn = 0; ; turn++) {
    session.prompt(`Task ${turn} of ${name}`).announce('busy');
    for (let step = 0; step < 10; step++) {
      const call = session.call(step % 2 ? 'Edit' : 'Read', { file_path: `/work/${name}/${(turn * step) % 40}.ts` });
      yield step === 5 && session.announce('waiting', { waitingFor: 'permission prompt' });
      yield session.announce('busy').result(call, {}, { content: 'A line of output\n'.repeat(200) });
    }
    yield session.answer('Done.').announce('idle');
  }
}

export async function benchSoak() {
  const sandbox = new Sandbox();
  try {
    const sessions = Array.from({ length: SESSIONS }, (_, n) => {
      const { pid } = sandbox.spawn('sleep', ['7200']);
      return sandbox.session({ cwd: sandbox.folder(`project-${n % 5}`), pid, slot: pid });
    });
    const works = sessions.map((session, n) => workOf(session, `session-${n}`));
    for (const work of works) work.next();
    const { editor, finish } = await startProbedEditor(sandbox);
    await editor.command('Benchmark: Start');
    const { pid } = await finish();
    await editor.command('Lookout: Open Dashboard');
    await editor.command('Lookout: Show Sessions');
    const frame = await editor.webview('.card');
    const browser = await editor.page.context().newCDPSession(editor.page);

    const samples = [];
    let step = 0;
    for (let minute = 1; minute <= MINUTES; minute++) {
      for (const end = performance.now() + MINUTE; performance.now() < end; await sleep(STEP_MS / SESSIONS))
        works[step++ % SESSIONS].next();
      await browser.send('HeapProfiler.collectGarbage');
      const pages = (await browser.send('Runtime.getHeapUsage')).usedSize / 2 ** 20;
      samples.push({ ...resourcesOf(pid), pages });
    }
    sessions[0].prompt('Once more').announce('busy').call('Bash', { command: 'echo the last step' });
    await until(() => frame.getByText('echo the last step').count());

    console.log(`\nSoak: ${SESSIONS} sessions, ${step} steps in ${MINUTES} minutes`);
    const [early, late] = [samples.slice(WARM_UP_MINUTES, WARM_UP_MINUTES + 5), samples.slice(-5)];
    for (const [key, what, unit] of [
      ['memory', 'Memory of the extension host', 'MiB'],
      ['pages', 'Heap of the editor’s page, webviews included', 'MiB'],
      ['watchers', 'Watched folders', ''],
      ['handles', 'Open handles', ''],
    ]) {
      const [before, after] = [early, late].map((some) =>
        percentile(
          some.map((sample) => sample[key]),
          50,
        ),
      );
      report(`${what}, minutes 6 to 10`, before, unit);
      report(`${what}, last five minutes`, after, unit, Math.round(before * 1.1));
      console.log(`  by the minute: ${samples.map((sample) => Math.round(sample[key])).join(' ')}`);
    }
  } finally {
    await sandbox.dispose();
  }
}
