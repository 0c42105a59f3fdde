import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { powershell, sh } from '../../src/hooks/install/shells';
import { payloadFolders } from '../../src/core/io/payloadFiles';
import { hookPayload, savedPayloads, statusPayload } from '../support/payloads';
import { useSandbox } from '../support/sandbox';
import { commandEntry, UserSetup } from '../support/setup';

const line = (payload) => `${JSON.stringify(payload)}\n`;
const find = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

// sh is bash on macOS and in Git Bash. PowerShell is tried where it is installed.
for (const [name, shell, flags] of [
  ['sh', sh, ['-c']],
  ['bash', sh, ['--posix', '-c']],
  ['pwsh', powershell, ['-NoProfile', '-Command']],
]) {
  const program = find(name);
  (program ? describe : describe.skip)(`the scripts under ${name}`, () => {
    let sandbox, user, env, folders;
    useSandbox((next) => {
      user = new UserSetup((sandbox = next), { shell });
      folders = payloadFolders(user.home);
      writeFileSync(join(sandbox.folder('bin'), 'powershell'), '#!/bin/sh\nexec pwsh "$@"\n', { mode: 0o755 });
      const PATH = [sandbox.folder('bin'), sandbox.env.PATH].join(delimiter);
      env = {
        ...sandbox.env,
        PATH,
        CLAUDE_PID: '4242',
        POWERSHELL_TELEMETRY_OPTOUT: '1',
        POWERSHELL_UPDATECHECK: 'Off',
      };
    });

    const run = (command, input) => {
      const options = { env, input, cwd: user.target.project, encoding: 'utf8' };
      const { status, stdout, stderr, error } = spawnSync(program, [...flags, command], options);
      // A command that is given input need not read it.
      if (error && (error.code !== 'EPIPE' || input.length > 100_000)) throw error;
      return { status, stdout, stderr };
    };
    const wrap = async (command) => {
      user.write(command ? { statusLine: commandEntry(command) } : {});
      await user.enable('statusline');
      return user.values().statusLine.command;
    };
    const installHook = async () => {
      await user.enable('hooks');
      const { command } = user.values().hooks.Stop[0].hooks[0];
      return (input) => assert.deepEqual(run(command, input), { status: 0, stdout: '', stderr: '' });
    };
    const saved = (kind) => savedPayloads(user.home, kind);

    it('saves the latest status of each session, and passes the input on unchanged', async () => {
      const wrapped = await wrap('cat');
      const awkward = statusPayload('b', { session_name: 'é * 100% \\n $(touch x) `y` "session_id":"c"' });
      for (const input of [line(statusPayload('b')), JSON.stringify(statusPayload('a'), null, 1), line(awkward)])
        assert.deepEqual(run(wrapped, input), { status: 0, stdout: input, stderr: '' });
      assert.deepEqual(readdirSync(folders.status), ['claude.a.json', 'claude.b.json']);
      const { format, pid, payload } = saved('status')[1];
      assert.deepEqual({ format, pid, payload }, { format: 1, pid: 4242, payload: awkward });
    });

    it('prints a line of its own when there was no command', async () => {
      const alone = await wrap(null);
      const { rate_limits } = statusPayload('a');
      const fresh = { context_window: { used_percentage: null } };
      for (const [input, expected] of [
        [line(statusPayload('a')), 'ctx 31% · 5h 69% · wk 49%'],
        [JSON.stringify(statusPayload('a'), null, 1), 'ctx 31% · 5h 69% · wk 49%'],
        [line(statusPayload('a', { rate_limits: undefined })), 'ctx 31%'],
        [line(statusPayload('a', { context_window: {} })), '5h 69% · wk 49%'],
        [line(statusPayload('a', { ...fresh, rate_limits: { ...rate_limits, five_hour: {} } })), 'wk 49%'],
        [line(statusPayload('a', { ...fresh, rate_limits: undefined })), 'ctx —'],
        [line(statusPayload('a', { rate_limits: { five_hour: {}, other: { used_percentage: 7 } } })), 'ctx 31%'],
        ['not JSON', 'ctx —'],
      ])
        assert.deepEqual(run(alone, input), { status: 0, stdout: `${expected}\n`, stderr: '' });
      assert.equal(saved('status').length, 1);
    });

    it('saves nothing for a bad session id or a torn payload', async () => {
      const wrapped = await wrap('cat');
      const inputs = ['../out', 'a.b', 'a b', 'é', '', null, 7, 'x'.repeat(65)].map((id) => line(statusPayload(id)));
      for (const input of [...inputs, `${line(statusPayload('a')).slice(0, 60)}\n`, '{}\n'])
        assert.equal(run(wrapped, input).stdout, input);
      assert.equal(existsSync(join(user.home, 'live')), false);
    });

    it('keeps the latest event of each kind, silently', async () => {
      const hook = await installHook();
      const latest = hookPayload('a', 'PreToolUse', { tool_input: { session_id: 'b', hook_event_name: 'Stop' } });
      for (const payload of [hookPayload('a', 'PreToolUse'), hookPayload('a', 'PermissionRequest'), latest])
        hook(line(payload));
      for (const input of ['', 'junk', line(hookPayload('../a', 'Stop')), line(hookPayload('a', '../Stop'))])
        hook(input);
      assert.deepEqual(readdirSync(folders.hooks), ['claude.a.PermissionRequest.json', 'claude.a.PreToolUse.json']);
      assert.deepEqual([saved('hooks')[1].payload, saved('hooks')[1].pid], [latest, 4242]);
    });

    it('reads all of a huge event, and keeps only its head', async () => {
      (await installHook())(line(hookPayload('a', 'PostToolUse', { tool_response: 'é'.repeat(3e6) })));
      assert.deepEqual(saved('hooks')[0].payload, hookPayload('a', 'PostToolUse', { lookout_cut: true }));
    });

    it('clears out what is old, and the oldest of too many', async () => {
      const hook = await installHook();
      const plant = (name, minutesAgo) => {
        const [path, time] = [join(folders.hooks, name), new Date(Date.now() - minutesAgo * 60_000)];
        user.write('{}', path);
        utimesSync(path, time, time);
      };
      plant('claude.old.Stop.json', 8 * 24 * 60);
      plant('claude.recent.Stop.json', 6 * 24 * 60);
      hook(line(hookPayload('a', 'Stop')));
      assert.deepEqual(readdirSync(folders.hooks), ['claude.a.Stop.json', 'claude.recent.Stop.json']);
      for (let index = 1; index <= 300; index++) plant(`claude.s${index}.Stop.${index % 2 ? 'json' : '1.tmp'}`, index);
      hook(line(hookPayload('b', 'Stop')));
      const names = readdirSync(folders.hooks);
      assert.equal(names.length, 192);
      assert.deepEqual(
        ['s189', 's191'].map((id) => names.includes(`claude.${id}.Stop.json`)),
        [true, false],
      );
    });

    it('works on when it cannot save, and a hook when its script is gone', async () => {
      const [wrapped, hook] = [await wrap('cat'), await installHook()];
      const input = line(statusPayload('a'));
      user.write('in the way', join(user.home, 'live'));
      assert.deepEqual(run(wrapped, input), { status: 0, stdout: input, stderr: '' });
      hook(line(hookPayload('a', 'Stop')));
      rmSync(user.home, { recursive: true });
      hook(line(hookPayload('a', 'Stop')));
    });

    it('passes the exit code on', async () => {
      // PowerShell's -Command turns every failure of a program into 1.
      const { status, stdout } = run(await wrap('echo "it\'s"; exit 3'), line(statusPayload('a')));
      assert.deepEqual([status, stdout], [shell === sh ? 3 : 1, "it's\n"]);
    });

    if (shell !== sh) return;

    it('gives any command the same output, folder, umask and arguments, with or without Lookout’s folder', async () => {
      const input = line(statusPayload('a'));
      for (const command of [
        `printf '\\033[32m%s\\n\\n' "it's" ~; echo warning >&2; false`,
        'pwd; umask; echo "$0 $# $? $- $LC_ALL $IFS" # a comment',
        'read -r first\necho "$first" | wc -c',
      ]) {
        const wrapped = await wrap(command);
        assert.deepEqual(run(wrapped, input), run(command, input));
        rmSync(user.home, { recursive: true });
        assert.deepEqual(run(wrapped, input), run(command, input));
      }
    });

    it('has saved before a slow command starts, and is no process of its own', async () => {
      const child = sandbox.spawn(program, [...flags, await wrap('echo $$; exec sleep 600')], { env });
      child.stdin.end(line(statusPayload('a')));
      assert.equal(Number(await once(child.stdout, 'data')), child.pid);
      assert.equal(saved('status').length, 1);
      child.kill();
      // The output closes only when no process holds it any more.
      await once(child, 'close');
    });

    it('stops when another wrapper calls it back', async () => {
      env.PREVIOUS = await wrap('echo round; sh -c "$PREVIOUS"');
      assert.equal(run(env.PREVIOUS, line(statusPayload('a'))).stdout, 'round\n'.repeat(3));
    });

    it('keeps its files private', async () => {
      run(`umask 0; ${await wrap('cat')}`, line(statusPayload('a')));
      for (const path of [join(user.home, 'live'), folders.status, saved('status')[0].path])
        assert.equal(statSync(path).mode & 0o077, 0);
    });
  });
}
