import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readUsageScreen } from '../../../src/core/providers/claude/usageScreen';
import { limitsOf } from '../../../src/core/usage/limits';
import { limitRowsOf, windowLabel } from '../../../src/core/view/limits';
import { pastedLimitsPath } from '../../../src/core/io/pastedLimits';
import { savePastedLimits } from '../../../src/hooks/edit/pastedLimits';
import { lookout } from '../../support/cli';
import { assertHas } from '../../support/lines';
import { FIXTURES, useSandbox } from '../../support/sandbox';

const [MINUTE, HOUR, WEEK] = [60_000, 3_600_000, 10_080];
const NOW = Date.parse('2026-12-31T22:00Z');

describe('limits', () => {
  describe('as shown', () => {
    function rows(...readings) {
      const usual = { windowMinutes: 300, model: null, resetsAt: NOW + HOUR, readAt: NOW, source: 'statusline' };
      const root = {
        agent: 'a',
        root: '/r',
        usualWindows: [300, WEEK],
        readings: readings.map((one) => ({ ...usual, ...one })),
      };
      return limitRowsOf({ limits: limitsOf(root, HOUR, NOW), roots: [], guests: {} }, NOW);
    }

    it('are absent with no reading, and unknown beside another', () => {
      assert.deepEqual(rows(), []);
      assert.deepEqual(rows({ usedPercent: 5, readAt: NOW - 8 * 24 * HOUR }), []);
      assertHas(rows({ usedPercent: 5 }), [
        { window: '5h', used: '5%' },
        { window: 'wk', used: '—', reset: '' },
      ]);
    });

    it('turn amber at 80% and red at 95%', () => {
      const levels = [79, 80, 94, 95].map((usedPercent) => rows({ usedPercent })[0].level);
      assert.deepEqual(levels, ['normal', 'warning', 'warning', 'critical']);
    });

    it('go stale, and are reset when the window has passed', () => {
      assertHas(rows({ usedPercent: 90, readAt: NOW - 61 * MINUTE })[0], { used: '~90%', stale: true, pace: null });
      assertHas(rows({ usedPercent: 99, resetsAt: NOW })[0], { used: '0%', level: 'normal', reset: 'was reset' });
      assertHas(rows({ usedPercent: 99, resetsAt: null, readAt: NOW - 5 * HOUR })[0], { used: '~0%' });
    });

    it('take the newest reading, also a lower one', () => {
      assertHas(rows({ usedPercent: 3 }, { usedPercent: 90, readAt: NOW - MINUTE })[0], { used: '3%' });
    });

    it('forecast a pace only when it runs out early, and not from a first burst', () => {
      const pace = (usedPercent, left) => rows({ usedPercent, resetsAt: NOW + left * MINUTE })[0].pace;
      assert.equal(pace(80, 80), 'at this pace, full 25 min before the reset');
      assert.deepEqual([pace(50, 80), pace(0, 80), pace(100, 80), pace(9, 290)], [null, null, null, null]);
    });

    it('are labelled by their length', () => {
      const labels = [90, 300, 1440, WEEK, 43_200].map((windowMinutes) => windowLabel({ windowMinutes, model: null }));
      assert.deepEqual(labels, ['90m', '5h', '1d', 'wk', '30d']);
    });
  });

  describe('from /usage', () => {
    const SCREEN = `
  Current session
  █████████████████████                              42% used
  Resets 1:29am (UTC)

  Current week (all models)
  ██████████████▍                                    29% used
  Resets Jan 6, 1:29am (UTC)

  Session
  77% used by sub-agents`;
    const read = (text, now = NOW) =>
      readUsageScreen(text, now).map((one) => [
        one.windowMinutes,
        one.model,
        one.usedPercent,
        one.resetsAt && new Date(one.resetsAt).toISOString().slice(0, 16),
      ]);

    it('are read across midnight and the new year, however the text was copied', () => {
      for (const text of [
        SCREEN,
        SCREEN.replaceAll('\n', ' │\r\n│'),
        SCREEN.replaceAll(' ', '\u00a0'),
        SCREEN.replace('42', '7') + SCREEN,
      ])
        assert.deepEqual(read(text), [
          [300, null, 42, '2027-01-01T01:29'],
          [WEEK, null, 29, '2027-01-06T01:29'],
        ]);
    });

    it('are read in the other forms', () => {
      const text = `Current session: 0% used
        Current week (all models): 12.5% used · resets Jan 2 at 12am (Asia/Kolkata)
        Current week (Sonnet only)\n 3% used\n Resets 11pm (America/New_York)`;
      assert.deepEqual(read(text), [
        [300, null, 0, null],
        [WEEK, null, 12.5, '2027-01-01T18:30'],
        [WEEK, 'Sonnet', 3, '2027-01-01T04:00'],
      ]);
      const overClockChange = read(
        'Current week 1% used Resets Mar 14 at 3:30am (America/New_York)',
        Date.parse('2027-03-12'),
      );
      assert.equal(overClockChange[0][3], '2027-03-14T07:30');
    });

    it('are refused with the cause', () => {
      for (const [text, cause] of [
        ['', /not the text of \/usage/],
        ['Current session\nLoading…\nSession 5% used', /not the text of \/usage/],
        [SCREEN.replace('42', '142'), /142% used/],
        [SCREEN.replace('UTC', 'Mars/Base'), /Mars\/Base” is not a time zone/],
        [SCREEN.replace('1:29am', '9pm'), /has been reset since/],
        [SCREEN.replace('1:29am', 'soon'), /form that Lookout does not know/],
      ])
        assert.throws(() => read(text), cause);
    });
  });

  describe('from the files', () => {
    let sandbox, home;
    useSandbox((next) => ([sandbox, home] = [next, join(next.home, '.lookout')]));
    const resets_at = Math.round((Date.now() + HOUR) / 1000);
    const limits = (env) => lookout(sandbox, ['limits', '--json'], env).json().limits;
    /** The status line runs now, whenever the reply was. */
    function report(used_percentage, repliedAgo, script, more) {
      const session = Object.assign(sandbox.session(script), { ago: repliedAgo }).answer('Done.');
      session.ago = 0;
      return session.save(home, null, { rate_limits: { five_hour: { used_percentage, resets_at } }, ...more });
    }

    it('say how to get some when there are none', () => {
      sandbox.session().answer('Done.');
      assert.deepEqual(limits(), []);
      assert.match(lookout(sandbox, ['limits']).stdout, /No limits are known/);
    });

    it('never let an idle session’s reading beat a fresh one', () => {
      report(42, MINUTE);
      report(90, 30 * MINUTE);
      assertHas(limits()[0], {
        agent: 'claude',
        windowMinutes: 300,
        usedPercent: 42,
        stale: false,
        resetsAt: new Date(resets_at * 1000).toISOString(),
      });
      assert.match(
        lookout(sandbox, ['limits']).stdout,
        /Claude 5h +42% +resets \d\d:\d\d +from the status line.*\nClaude wk +— /,
      );
    });

    it('date a reading by its cache when the transcript is not read', () => {
      const prompt_cache = { ttl: '1h', expires_at: Math.round((Date.now() - HOUR) / 1000) };
      sandbox
        .session()
        .save(home, null, { prompt_cache, rate_limits: { five_hour: { used_percentage: 9, resets_at } } });
      assertHas(limits()[0], { usedPercent: 9, stale: true });
    });

    it('go stale by the option in config.json', () => {
      report(42, 10 * MINUTE);
      writeFileSync(join(home, 'config.json'), '{ "limits": { "staleMinutes": 5 } }');
      assert.equal(limits()[0].stale, true);
      writeFileSync(join(home, 'config.json'), '{ "limits": { "staleMinutes": 0 } }');
      assert.match(lookout(sandbox, ['limits']).stderr, /lookout\.limits\.staleMinutes\) must be a number from 1/);
    });

    it('are kept for each root', () => {
      const work = sandbox.folder('work');
      report(42, 0);
      report(7, 0, { root: work });
      const { stdout } = lookout(sandbox, ['limits'], { CLAUDE_CONFIG_DIR: `${sandbox.root},${work}` });
      assert.match(stdout, /\.claude 5h +42%[^]*work 5h +7%/);
    });

    it('count a recorded usage-limit error', () => {
      cpSync(join(FIXTURES, 'rate-limits', 'projects'), join(sandbox.root, 'projects'), { recursive: true });
      const engine = sandbox.engine();
      engine.read();
      assertHas(engine.trackers[0].limitReadings()[0].readings, [
        { windowMinutes: 300, usedPercent: 100, resetsAt: 1_798_918_955_000, source: 'transcript' },
      ]);
    });

    it('take a paste until the status line is newer, and refuse a newer Lookout’s file', () => {
      const paste = () =>
        savePastedLimits(
          home,
          'claude',
          sandbox.root,
          [{ windowMinutes: 300, model: null, usedPercent: 61, resetsAt: null }],
          Date.now() - MINUTE,
        );
      report(42, 2 * MINUTE);
      paste();
      assertHas(limits()[0], { usedPercent: 61, source: 'pasted' });
      report(64, 0);
      assertHas(limits()[0], { usedPercent: 64, source: 'statusline' });
      writeFileSync(pastedLimitsPath(home, 'claude', sandbox.root), '{"format":2}');
      assert.match(lookout(sandbox, ['limits']).stderr, /written by a newer Lookout/);
      assert.throws(paste, /written by a newer Lookout/);
    });
  });
});
