import assert from 'node:assert/strict';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { PROJECT } from './sandbox';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchBrowser(sandbox) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser'].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  assert.ok(executablePath, 'Install Chromium, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: QUIET, env: sandbox.env });
}

/** `within` is a selector, for a part of the editor's own page. */
export async function assertAccessible(frame, within = null) {
  await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(`axe.run(${JSON.stringify(within)} ?? document, { iframes: false })`);
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`)),
    [],
  );
}

/** Saves a picture in .cache/screenshots, for a person to look at. */
export function screenshot(target, name) {
  const folder = join(PROJECT, '.cache', 'screenshots');
  mkdirSync(folder, { recursive: true });
  return target.screenshot({ path: join(folder, `${name}.png`) });
}

/** The titles that are cut short. */
export function clippedTitles(frame) {
  return frame
    .locator('.title')
    .evaluateAll((titles) =>
      titles.filter((title) => title.scrollWidth > title.clientWidth).map((title) => title.textContent),
    );
}

/** For each canvas, the share of its pixels that are painted in its first series' colour. */
export function paintedShares(frame) {
  return frame.locator('canvas').evaluateAll((canvases) =>
    canvases.map((canvas) => {
      const probe = new OffscreenCanvas(1, 1).getContext('2d');
      canvas.style.color = 'var(--series-0)';
      probe.fillStyle = getComputedStyle(canvas).color;
      probe.fillRect(0, 0, 1, 1);
      const [colour] = new Uint32Array(probe.getImageData(0, 0, 1, 1).data.buffer);
      const pixels = new Uint32Array(
        canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer,
      );
      return pixels.filter((pixel) => pixel === colour).length / pixels.length;
    }),
  );
}
