/**
 * Makes the enclosing suite's tests the steps of one story: after a failure, the rest are skipped. Mocha's own `bail`
 * would also skip them after a failure in any earlier suite.
 */
export function stopAtFirstFailure() {
  let hasFailed = false;
  beforeEach(function () {
    if (hasFailed) this.skip();
  });
  afterEach(function () {
    hasFailed ||= this.currentTest.state === 'failed';
  });
}
