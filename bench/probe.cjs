// Stands in for the extension's entry point in a benchmark, and measures it from inside the extension host.
const { writeFileSync } = require('node:fs');
const vscode = require('vscode');

const now = () => performance.timeOrigin + performance.now();

// It waits for a command, since the editor's own start-up would otherwise be charged to Lookout.
exports.activate = (context) => void vscode.commands.registerCommand('lookout.benchmark', () => measure(context));

function measure(context) {
  const startedAt = now();
  require('./lookout-extension.cjs').activate(context);
  const activateMs = now() - startedAt;

  let [longestStallMs, last] = [0, now()];
  const timer = setInterval(() => {
    longestStallMs = Math.max(longestStallMs, now() - last - 1);
    last = now();
  }, 1);
  vscode.commands.registerCommand('lookout.benchmarkEnd', () => {
    clearInterval(timer);
    writeFileSync(
      process.env.LOOKOUT_PROBE,
      JSON.stringify({ startedAt, activateMs, longestStallMs, pid: process.pid }),
    );
  });
}
