import { screenshot } from './browser';
import { Editor } from './editor';

/**
 * Makes the enclosing suite's tests the steps of one story: a failure leaves a screenshot, and the rest are skipped.
 * Mocha's own `bail` would also skip them after a failure in any earlier suite.
 */
export function stopAtFirstFailure() {
  let hasFailed = false;
  beforeEach(function () {
    if (hasFailed) this.skip();
  });
  afterEach(async function () {
    const { state, title } = this.currentTest;
    if (state !== 'failed') return;
    hasFailed = true;
    await screenshot(Editor.current.page, `failed-${title.replace(/\W+/g, '-').slice(0, 40)}`);
  });
}
