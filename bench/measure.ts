import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../test/support/sandbox';

export function percentile(values, rank) {
  return values.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * values.length) - 1];
}

/** The share of one core, in percent, that a process uses over a quiet stretch. Threads that end meanwhile count too. */
export async function idleCpuPercent(pid, seconds) {
  const usedHundredths = () => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11);
    return Number(user) + Number(system);
  };
  const before = usedHundredths();
  await sleep(seconds * 1000);
  return (usedHundredths() - before) / seconds;
}

/** Prints a figure beside its target. A miss fails the run. */
export function report(what, value, unit, target = Infinity) {
  const verdict = target === Infinity ? '' : `${value <= target ? 'within' : 'MISSES'} ${target}`;
  console.log(`${what.padEnd(62)}${Number(value.toPrecision(3)).toString().padStart(8)} ${unit.padEnd(4)}${verdict}`);
  if (!(value <= target)) process.exitCode = 1;
}

/** A page's script that notes when each of these selectors first matches, by the page's own clock. */
export function watchFor(selectors) {
  return `{
    window.shownAt = {};
    // A webview replaces its document after this script has run, so wait for the page's own.
    const timer = setInterval(() => {
      if (!document.querySelector('main')) return;
      clearInterval(timer);
      const look = () => {
        for (const [key, selector] of ${JSON.stringify(Object.entries(selectors))})
          if (document.querySelector(selector)) shownAt[key] ??= performance.timeOrigin + performance.now();
      };
      new MutationObserver(look).observe(document, { subtree: true, childList: true });
      look();
    }, 4);
  }`;
}

export function shownAt(frame, key) {
  return until(() => frame.evaluate((name) => window.shownAt[name], key), 120_000);
}
