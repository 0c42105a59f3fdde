import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { MINUTE } from '../../src/format';
import { Conversation } from '../support/conversation';
import { assertDollars, assertHas } from '../support/lines';
import { useSandbox } from '../support/sandbox';

/** Dollars for one token. */
const OPUS = { input: 4e-6, output: 20e-6, read: 0.2e-6, write: 5e-6, writeHour: 8e-6 };
const SONNET = { output: 10e-6, read: 0.1e-6, write: 2.5e-6 };

describe('the advisor', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const start = (options, script) => new Conversation(sandbox.session(script), options);
  const dossierOf = ({ session: { id } }) => {
    const engine = sandbox.engine({ scope: { idPrefix: id } });
    return engine.dossierOf(engine.read().sessions.find((session) => session.id === id));
  };
  const findingsOf = (talk) => dossierOf(talk).advice.findings;
  const quiet = (talk) => assert.deepEqual(findingsOf(talk), []);
  function only(talk, rule, evidence) {
    const findings = findingsOf(talk);
    assert.deepEqual(
      findings.map((finding) => finding.rule),
      [rule],
    );
    assert.match(findings[0].evidence, evidence);
    return findings[0];
  }
  const open = (talk) => Object.assign(talk, { session: talk.session.announce('idle') });

  it('has nothing to say of a healthy session of 30 turns', () => {
    const talk = start();
    for (let turn = 0; turn < 30; turn++) {
      talk
        .read(`/work/shop/${turn % 4}.ts`)
        .edit(`/work/shop/${turn % 4}.ts`)
        .run('npm test', { fails: turn % 3 > 0 });
      talk
        .answer()
        .pause(2 * MINUTE)
        .prompt();
    }
    assertHas(dossierOf(open(talk)).advice, { grade: 'A', findings: [] });
  });

  it('gives no grade to four requests, and takes a first request that is all writes for no waste', () => {
    const talk = start({ fresh: 250_000 }).work(4);
    assertHas(dossierOf(talk).advice, { grade: null, score: null, findings: [] });
    assertHas(dossierOf(talk.answer()).advice, { grade: 'A', findings: [] });
  });

  it('context-pressure: measures the way to compaction, also in a closed session', () => {
    // The window is 400k, and compaction comes at 367k.
    quiet(start({ fresh: 293_000 }).answer());
    assertHas(
      only(
        start({ fresh: 294_000 }).answer(),
        'context-pressure',
        /294k tokens, 80% of the way to compaction at 367k, in turn 1/,
      ),
      { severity: 'warning', avoidableUsd: null },
    );
    assertHas(only(start({ fresh: 349_000 }).answer(), 'context-pressure', /95%/), { severity: 'critical' });
  });

  it('context-forecast: goes by steady growth, in an open session only', () => {
    const growing = () => start({ fresh: 190_000 }).work(10, { tokens: 4900 });
    // 5k every 20 s, and 132k to go.
    assertHas(only(open(growing()), 'context-forecast', /15k tokens a minute, so about 27 more requests/), {
      title: 'Compaction in about 9 min',
    });
    quiet(growing());
    quiet(open(start({ fresh: 190_000 }).work(10)));
    quiet(open(start({ fresh: 190_000 }).work(4).run('big', { tokens: 14_000 }).work(2)));
    // However fast a session starts, 10% is not nearly full.
    quiet(open(start({ fresh: 1000 }).work(6, { tokens: 9000 })));
  });

  it('cache-expired: knows five minutes from an hour', () => {
    const paused = (minutes, options) =>
      start({ fresh: 100_000, ...options })
        .answer()
        .pause(minutes * MINUTE)
        .prompt();
    const finding = only(
      paused(10).loseCache().work(5),
      'cache-expired',
      /pause of 10 min outlived the 5 min cache, so 100k tokens were written again in turn 2/,
    );
    assertDollars(finding.avoidableUsd, 100_000 * (OPUS.write - OPUS.read));
    const hour = { write: 'cacheWrite1h' };
    assertDollars(
      only(paused(70, hour).loseCache().work(5), 'cache-expired', /the 1 h cache/).avoidableUsd,
      100_000 * (OPUS.writeHour - OPUS.read),
    );
    quiet(paused(10, hour).loseCache().work(5));
    quiet(paused(4).loseCache().work(5));
    quiet(paused(10).work(5));
    quiet(paused(10).compact().work(5));
  });

  it('cache-expired: names the call that was waited for', () => {
    const talk = start({ fresh: 100_000 });
    const call = talk.session.call('Bash', { command: 'make all' }, { input: 0, cacheRead: 0, cacheWrite5m: 100_000 });
    talk.pause(9 * MINUTE).session.result(call);
    assert.match(
      only(talk.answer(), 'cache-expired', /A wait of 9 min for the command “make all”/).prompt,
      /in the background/,
    );
  });

  it('cache-lost-to-model-switch: is priced at the new model, and is not blamed for a pause', () => {
    const switched = (fresh, minutes) => {
      const talk = start({ fresh })
        .answer()
        .pause(minutes * MINUTE)
        .prompt()
        .loseCache();
      talk.session.model = 'claude-sonnet-5-6';
      return talk.work(4);
    };
    const finding = only(
      switched(100_000, 1),
      'cache-lost-to-model-switch',
      /from Opus 5\.6 to Sonnet 5\.6 wrote 100k tokens again in turn 2/,
    );
    assertDollars(finding.avoidableUsd, 100_000 * (SONNET.write - SONNET.read));
    quiet(switched(19_000, 1));
    only(switched(100_000, 10), 'cache-expired', /10 min/);
  });

  it('cache-churn: is writes that outweigh reads, with no pause or switch to explain them', () => {
    const churning = (cacheRead, cacheWrite5m) => {
      const talk = start();
      for (let step = 0; step < 4; step++) talk.session.answer('Done.', { input: 0, cacheRead, cacheWrite5m });
      return talk;
    };
    assertDollars(
      only(
        churning(12_000, 18_000),
        'cache-churn',
        /3 follow-up requests wrote 54k tokens to the cache and read only 36k/,
      ).avoidableUsd,
      54_000 * (OPUS.write - OPUS.read),
    );
    quiet(churning(12_100, 18_000));
    quiet(churning(1000, 16_000));
    const long = start({ fresh: 100_000 }).work(20).loseCache().work(20);
    quiet(long);
    assertDollars(
      only(long.loseCache().work(20), 'cache-churn', /^2 follow-up/).avoidableUsd,
      258_000 * (OPUS.write - OPUS.read),
    );
  });

  it('low-cache-reuse: charges the writes that a working cache would have needed', () => {
    const uncached = (input, cacheRead = 0) => {
      const talk = start();
      for (let step = 0; step < 5; step++) talk.session.answer('Done.', { input, cacheRead });
      return talk;
    };
    const finding = only(uncached(40_000), 'low-cache-reuse', /served 0% of the 160k tokens that were sent again/);
    assertDollars(finding.avoidableUsd, 200_000 * OPUS.input - (40_000 * OPUS.write + 160_000 * OPUS.read));
    quiet(uncached(39_000));
    quiet(start().run('cat a', { tokens: 200_000 }).answer());
    quiet(uncached(30_000, 10_000));
  });

  it('repeated-compaction: counts both kinds', () => {
    const talk = start().work(3).compact().work(3);
    quiet(talk);
    only(
      talk.compact('manual').work(3),
      'repeated-compaction',
      /2 times \(1 by itself, 1 by \/compact\).*from 22k tokens/,
    );
  });

  it('model-fit: is a top-tier model that only looks things up', () => {
    const reading = (reads, model) => {
      const talk = start({}, { model });
      for (let file = 0; file < reads; file++) talk.read(`/work/shop/${file}.ts`);
      return talk;
    };
    const costAt = (rates) => 29_000 * rates.write + (9 * 20_000 + 36_000) * rates.read + 1000 * rates.output;
    const finding = only(
      reading(10),
      'model-fit',
      /On Opus 5\.6, the main conversation made 10 reads and searches and no edit/,
    );
    assertDollars(finding.avoidableUsd, costAt(OPUS) - costAt(SONNET));
    assert.equal(finding.severity, 'info');
    only(
      reading(8).run('cd src && grep -rn "a|b" . 2>/dev/null | head').run('git log -3'),
      'model-fit',
      /10 reads and searches/,
    );
    quiet(reading(9).run('cat a > b'));
    quiet(reading(10).edit('/work/shop/1.ts'));
    quiet(reading(10, 'claude-sonnet-5-6'));
  });

  it('max-tokens: is a reply that was cut off', () => {
    only(start().answer().prompt().answer('max_tokens'), 'max-tokens', /after 100 tokens in turn 2/);
    quiet(start().answer('stop_sequence'));
  });

  it('expensive-subagent: needs both the tokens and the share', () => {
    const delegating = (steps, ownSteps) => {
      const talk = start({ fresh: 100_000 }).work(ownSteps, { tokens: 1 });
      talk.spawn('Review token refresh', { fresh: 50_000 }).work(steps, { tokens: 1 });
      return talk;
    };
    const usd = (50_000 + 9 * 101) * OPUS.write + (9 * 50_000 + 36 * 101) * OPUS.read + 1000 * OPUS.output;
    only(
      delegating(10, 0),
      'expensive-subagent',
      new RegExp(
        `506k tokens in 10 requests went to the sub-agent “Review token refresh”.*\\$${usd.toFixed(2)}, or 42%`,
      ),
    );
    quiet(delegating(9, 0));
    quiet(delegating(10, 80));
  });

  it('oversized-tool-output: is charged for each request that carried it, until a compaction', () => {
    const logged = (tokens) => start().run('cat server.log', { tokens });
    const finding = only(
      logged(30_000).work(5).compact().work(5),
      'oversized-tool-output',
      /30k tokens came from the command “cat server\.log” in turn 1 .*5 requests carried/,
    );
    assertDollars(finding.avoidableUsd, 28_000 * (OPUS.write + 4 * OPUS.read));
    assert.match(finding.prompt, /cat server\.log/);
    quiet(logged(14_900).work(5));
    quiet(logged(30_000).work(2));
  });

  it('oversized-tool-output: does not take a picture’s bytes for tokens', () => {
    const talk = start({ fresh: 200_000 });
    const content = [{ type: 'image', source: { type: 'base64', data: 'A'.repeat(400_000) } }];
    talk.session.result(talk.session.call('Read', { file_path: '/a.png' }, { cacheRead: 198_000 }), {}, { content });
    quiet(talk.work(5));
  });

  it('oversized-tool-output: goes by the context’s growth for a document, and stops at a rewind', () => {
    const talk = start().read('/a.pdf', { tokens: 10, details: { type: 'pdf' } });
    talk.fresh += 60_000;
    only(talk.work(3), 'oversized-tool-output', /60k tokens came from Read/);
    const rewound = start({ fresh: 250_000 }).run('cat log', { tokens: 16_000 }).answer();
    rewound.cached = 255_000;
    quiet(rewound.work(5));
  });

  it('repeated-reads: is the same lines with the same content, still in the context', () => {
    const file = '/work/shop/src/cart.ts';
    const finding = only(
      start().read(file).read(file).read(file).work(2),
      'repeated-reads',
      /“src\/cart\.ts” was read 3 times without changing/,
    );
    // Two repeats were written, and then read twice and once. Two requests did nothing but ask for them.
    assertDollars(
      finding.avoidableUsd,
      900 * (2 * OPUS.write + 3 * OPUS.read) + 41_000 * OPUS.read + 200 * OPUS.output,
    );
    quiet(start().read(file).read(file).work(2));
    quiet(start().read(file).read(file).edit(file).read(file).work(2));
    quiet(start().read(file).read(file).read(file, { fill: 'changed by a script' }).work(2));
    quiet(start().read(file).read(file).compact().read(file).work(2));
    quiet(start().read(file).read(file).call('Read', { file_path: file, offset: 200 }).work(2));
  });

  it('failing-loop: costs its retries, and is critical unless it was got past', () => {
    const failing = (times, fill = 'ECONNREFUSED') => {
      const talk = start();
      for (let time = 0; time < times; time++) talk.run('npm run migrate', { fails: true, fill });
      return talk;
    };
    const finding = only(failing(3), 'failing-loop', /the command “npm run migrate” failed 3 times.*ECONNREFUSED/);
    assertDollars(finding.avoidableUsd, 41_000 * OPUS.read + 2000 * OPUS.write + 200 * OPUS.output);
    assert.equal(only(failing(6), 'failing-loop', /6 times/).severity, 'critical');
    assert.equal(only(open(failing(6).work(1)), 'failing-loop', /6 times/).severity, 'warning');
    quiet(failing(2));
    quiet(failing(2).run('npm install').run('npm run migrate', { fails: true, fill: 'ECONNREFUSED' }));
    quiet(failing(2).run('npm run migrate', { fails: true, fill: 'No such table' }));
    only(
      failing(2, 'Port 1').run('grep -n db .env').run('npm run migrate', { fails: true, fill: 'Port 2' }),
      'failing-loop',
      /3 times/,
    );
    quiet(failing(2).edit('/work/shop/db.ts').run('npm run migrate', { fails: true }));
    quiet(failing(3, "The user doesn't want to proceed with this tool use."));
  });

  it('puts no dollar under two rules, and ranks by severity and then dollars', () => {
    const talk = start()
      .run('cat server.log', { tokens: 100_000 })
      .answer()
      .pause(10 * MINUTE)
      .loseCache()
      .work(2)
      .answer('max_tokens');
    const [expired, cutOff, oversized] = ['cache-expired', 'max-tokens', 'oversized-tool-output'].map((rule) =>
      findingsOf(talk).find((one) => one.rule === rule),
    );
    assertDollars(expired.avoidableUsd, 120_100 * (OPUS.write - OPUS.read));
    // The rewrite is already accounted for, so the log counts there as a read.
    assertDollars(oversized.avoidableUsd, 98_000 * (OPUS.write + 3 * OPUS.read));
    assert.deepEqual(findingsOf(talk), [expired, oversized, cutOff]);
  });

  it('never finds more avoidable than was paid', async () => {
    const moves = [
      (talk) => talk.read('/a.ts', { tokens: 20_000 }),
      (talk) => talk.read('/b.ts'),
      (talk) => talk.run('make', { fails: true, tokens: 16_000 }),
      (talk) =>
        talk
          .pause(10 * MINUTE)
          .loseCache()
          .read('/b.ts'),
      (talk) => talk.loseCache().read('/a.ts', { tokens: 20_000 }),
      (talk) => talk.compact().answer(),
    ];
    const property = fc.property(
      fc.array(fc.nat(moves.length - 1), { minLength: 5, maxLength: 25, size: 'max' }),
      (picks) => {
        const { session, advice } = dossierOf(picks.reduce((talk, pick) => moves[pick](talk), start()));
        const avoidable = advice.findings.reduce((sum, { avoidableUsd }) => sum + avoidableUsd, 0);
        assert.ok(avoidable >= 0 && avoidable < session.costUsd && advice.score >= 0 && advice.score <= 100);
      },
    );
    await fc.assert(property, { seed: 20270104, numRuns: 60 });
  });

  it('grades worse as the waste grows', () => {
    const talk = start({ fresh: 100_000 }).work(10);
    const grades = [dossierOf(talk).advice.grade];
    grades.push(dossierOf(talk.answer('max_tokens')).advice.grade);
    grades.push(
      dossierOf(
        talk
          .pause(10 * MINUTE)
          .loseCache()
          .work(2),
      ).advice.grade,
    );
    grades.push(dossierOf(talk.compact().work(1).compact().run('cat log', { tokens: 330_000 }).work(3)).advice.grade);
    assert.deepEqual(grades, ['A', 'B', 'C', 'F']);
    const breaks = start({ fresh: 100_000 }).answer();
    for (let time = 0; time < 5; time++)
      breaks
        .pause(10 * MINUTE)
        .loseCache()
        .answer();
    assert.equal(dossierOf(breaks).advice.grade, 'F');
  });

  it('speaks in tokens of a model with no price', () => {
    const talk = start({ fresh: 100_000 }, { model: 'house-model' })
      .answer()
      .pause(10 * MINUTE)
      .loseCache()
      .work(4);
    assertHas(only(talk, 'cache-expired', /100k tokens/), { avoidableUsd: null, severity: 'warning' });
  });

  it('does not blame a fork for what its parent did, only for the break before it', () => {
    const parent = start()
      .run('cat server.log', { tokens: 30_000 })
      .work(3)
      .compact()
      .work(1)
      .compact()
      .answer('max_tokens');
    const fork = sandbox.session();
    for (const line of readFileSync(parent.session.path, 'utf8').trim().split('\n')) {
      fork.note({ ...JSON.parse(line), forkedFrom: { sessionId: parent.session.id } });
    }
    const talk = new Conversation(fork, { startedAgo: MINUTE }).work(2);
    assertHas(dossierOf(talk).story(), { chapters: [{ compactions: [], calls: [{}, {}] }] });
    assert.equal(findingsOf(parent).length, 3);
    assertDollars(only(talk, 'cache-expired', /20k tokens/).avoidableUsd, 20_000 * (OPUS.write - OPUS.read));
  });

  it('keeps what it quotes short and printable', () => {
    const command = `\x1b]0;x\x07\x1b[31m\u202e${'long '.repeat(5000)}`;
    const talk = start();
    for (let time = 0; time < 3; time++) talk.run(command, { fails: true, fill: command });
    const { evidence, prompt } = only(talk, 'failing-loop', /long…/);
    for (const text of [evidence, prompt]) assert.ok(text.length < 450 && !/[\p{Cc}\u202e]/u.test(text), text);
  });
});
