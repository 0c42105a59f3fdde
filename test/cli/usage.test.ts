import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lookout } from '../support/cli';
import { assertHas, reply, tokens, writeTranscript } from '../support/lines';
import { useSandbox } from '../support/sandbox';

const MILLION = tokens(1e6, 0);

describe('lookout usage', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const usage = (args = '', env) => lookout(sandbox, ['usage', ...args.split(' ').filter(Boolean)], env);
  const costs = (args, env) =>
    Object.fromEntries(
      usage(`${args} --json`, env)
        .json()
        .rows.map(({ key, costUsd }) => [key, costUsd]),
    );
  const write = (name, lines) => writeTranscript(sandbox.root, `${name}.jsonl`, lines);
  const configure = (config) =>
    writeFileSync(
      join(sandbox.folder('.lookout'), 'config.json'),
      typeof config === 'string' ? config : JSON.stringify(config),
    );

  describe('of two projects', () => {
    beforeEach(() => {
      write('shop', [
        { type: 'ai-title', aiTitle: 'Fix the cart' },
        reply('m1', MILLION, { timestamp: '2026-11-29T23:30:00Z', gitBranch: 'main' }),
        reply('m2', MILLION, { timestamp: '2026-11-30T12:00:00Z', gitBranch: 'fix', model: 'claude-sonnet-5-6' }),
      ]);
      write('api', [
        reply('m3', MILLION, {
          timestamp: '2026-12-01T12:00:00Z',
          cwd: '/work/api/.worktrees/v3',
          model: 'claude-opus-5',
        }),
      ]);
    });

    it('groups by each key', () => {
      assert.deepEqual(costs(''), { '2026-11-29': 4, '2026-11-30': 2, '2026-12-01': 5 });
      assert.deepEqual(costs('--by week'), { '2026-11-23': 4, '2026-11-30': 7 });
      assert.deepEqual(costs('--by month'), { '2026-11': 6, '2026-12': 5 });
      assert.deepEqual(costs('--by model'), { 'claude-opus-5': 5, 'claude-opus-5-6': 4, 'claude-sonnet-5-6': 2 });
      assert.deepEqual(costs('--by project'), { '/work/shop': 6, '/work/api': 5 });
      assert.deepEqual(costs('--by branch'), { null: 5, main: 4, fix: 2 });
      assert.deepEqual(costs('--by agent'), { claude: 11 });
      assertHas(usage('--by session --json').json(), {
        rows: [{ key: 'shop', title: 'Fix the cart', project: '/work/shop' }, { key: 'api' }],
        total: { costUsd: 11, usage: { requests: 3, input: 3e6 } },
        unpricedModels: [],
        firstDay: '2026-11-29',
      });
    });

    it('cuts days in the local zone, or the one given, and includes both ends of a range', () => {
      assert.deepEqual(costs('--until 2026-11-30', { TZ: 'Asia/Kolkata' }), { '2026-11-30': 6 });
      assert.deepEqual(costs('--since 20261130 --until 2026-11-30 --timezone Europe/Paris'), { '2026-11-30': 6 });
      assert.deepEqual(costs('--since 2026-11-30 --timezone America/New_York'), { '2026-11-30': 2, '2026-12-01': 5 });
    });

    it('filters by project, model and agent, and never across versions', () => {
      assert.deepEqual(costs('--by agent --project shop --agent claude'), { claude: 6 });
      assert.deepEqual(costs('--by agent --project /work/api'), { claude: 5 });
      assert.deepEqual(
        ['opus', 'claude-opus-5', 'opus-5.6'].map((model) => costs(`--by agent --model ${model}`).claude),
        [9, 5, 4],
      );
    });

    it('names a mistake, and never answers it with an empty report', () => {
      const wrongUsage = [
        '--since 2026-02-30',
        '--until 01/02/2026',
        '--timezone Mars/Olympus',
        '--by year',
        '--agent clod',
        '--sinse',
        '--json --csv',
        '--since 2026-12-02 --until 2026-12-01',
      ];
      for (const [status, args] of [...wrongUsage.map((one) => [2, one]), [1, '--project shpo'], [1, '--model opsu']]) {
        const result = usage(args);
        assertHas(result, { status, stdout: '' });
        assert.ok(
          result.stderr.includes(args.split(' ').length === 2 ? args.split(' ')[1] : args.split(' ')[0]),
          result.stderr,
        );
      }
    });

    it('prints a table that fits, how far back it goes, and how long transcripts last', () => {
      writeFileSync(join(sandbox.root, 'settings.json'), '{"cleanupPeriodDays":7}');
      assert.match(usage().stdout, /Total +3 +3M +0 +0 +0 +3M +\$11\.00\n\n.*back to 2026-11-29.*\n.*after 7 days/);
      for (const line of usage('--by session', { COLUMNS: '40' }).stdout.split('\n\n')[0].split('\n'))
        assert.ok(line.length <= 40, line);
    });

    it('names a file that it cannot read, and reports the rest', () => {
      const loop = join(sandbox.root, 'projects', '-work-shop', 'loop.jsonl');
      symlinkSync(loop, loop);
      const result = usage('--json');
      assert.deepEqual([result.status, result.json().total.costUsd], [0, 11]);
      assert.ok(result.stderr.includes(`could not read ${loop}`));
    });
  });

  it('puts each hour on its own day when the clocks change', () => {
    const start = Date.parse('2026-03-07T05:00:00Z');
    write(
      'a',
      Array.from({ length: 71 }, (_, hour) =>
        reply(`m${hour}`, tokens(250_000, 0), { timestamp: new Date(start + hour * 3_600_000).toISOString() }),
      ),
    );
    const expected = { '2026-03-07': 24, '2026-03-08': 23, '2026-03-09': 24 };
    assert.deepEqual(
      [costs('--timezone America/New_York'), costs('', { TZ: 'America/New_York' })],
      [expected, expected],
    );
  });

  it('dates a reply by its first line', () => {
    write(
      'a',
      ['2026-11-29T23:59:59Z', '2026-11-30T00:00:01Z'].map((timestamp) => reply('m1', MILLION, { timestamp })),
    );
    assert.deepEqual(costs(''), { '2026-11-29': 4 });
  });

  it('prices fast mode, region and searches from a reply’s last line', () => {
    const final = { ...MILLION, speed: 'fast', inference_geo: 'us', server_tool_use: { web_search_requests: 20 } };
    write('a', [reply('m1', MILLION), reply('m1', final)]);
    assert.equal(costs('--by agent').claude.toFixed(6), '9.000000');
  });

  it('writes CSV in which no cell can run', () => {
    write('a', [
      { type: 'custom-title', customTitle: '=cmd|"/c calc"!A1;@x' },
      reply('m1', MILLION, { model: '\t+1', cwd: '-2' }),
    ]);
    assert.equal(
      usage('--by session --csv').stdout.split('\n')[1],
      `a,"'=cmd|""/c calc""!A1;@x",'-2,1,1000000,0,0,0,0,`,
    );
    assert.equal(
      usage('--by model --csv').stdout,
      "model,requests,input,output,cacheRead,cacheWrite5m,cacheWrite1h,costUsd\n'+1,1,1000000,0,0,0,0,\n",
    );
  });

  it('gives the same totals for a file as other tools leave it', () => {
    const spaced = (id) => JSON.stringify(reply(id, MILLION), null, 1).replaceAll('\n', '');
    write('a', `\ufeff${spaced('m1')}\r\n\r\n\0\0\0${JSON.stringify(reply('m2', MILLION))}\r\n[]\n${spaced('m3')}`);
    assert.deepEqual(costs('--by agent'), { claude: 12 });
    assert.match(usage().stderr, /skipped 1 line/);
  });

  it('counts a request once when two roots hold it', () => {
    write('a', [reply('m1', MILLION)]);
    writeTranscript(sandbox.folder('work'), 'b.jsonl', [reply('m1', MILLION), reply('m2', MILLION)]);
    assert.deepEqual(costs('--by agent', { CLAUDE_CONFIG_DIR: '~/.claude,~/work' }), { claude: 8 });
    assert.deepEqual(costs('--by agent'), { claude: 4 });
  });

  it('leaves unknown models unpriced until config.json prices them, for the report and the cards alike', () => {
    const profile = 'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3';
    write(
      'a',
      [profile, 'glm-5', 'claude-opus-4-5-20251101'].map((model) => reply(model, MILLION, { model })),
    );
    assertHas(usage('--json').json(), { total: { costUsd: 5 }, unpricedModels: [profile, 'glm-5'] });
    assert.match(usage().stdout, /Unpriced.*glm-5/);

    const rates = (input) => ({ input, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 });
    const config = {
      aliases: { [profile]: 'claude-sonnet-5-6' },
      prices: { 'glm-5': rates(1), 'claude-opus-4-5': rates(4) },
    };
    configure(`\ufeff// Ours\r\n${JSON.stringify(config, null, '\t').replaceAll('\n', '\r\n').replace(/}$/, ',}')}`);
    assert.deepEqual(costs('--by model'), { 'claude-opus-4-5-20251101': 4, [profile]: 2, 'glm-5': 1 });
    assert.equal(lookout(sandbox, ['show', 'a', '--json']).json().costUsd, 7);
  });

  it('refuses a broken config.json, and names the mistake', () => {
    mkdirSync(sandbox.root);
    for (const [config, cause] of [
      ['{\n"prices" {}}', /line 2 is not valid JSON/],
      [{ price: {} }, /"price"/],
      [{ prices: { m: { input: 1 } } }, /prices\["m"\]\.output must be a number/],
      [{ prices: { m: { input: -1 } } }, /prices\["m"\]\.input/],
      [{ aliases: { m: 5 } }, /aliases\["m"\]/],
    ]) {
      configure(config);
      for (const { status, stderr } of [usage(), lookout(sandbox, ['sessions'])]) {
        assert.equal(status, 1);
        assert.match(stderr, /config\.json/);
        assert.match(stderr, cause);
      }
    }
  });
});
