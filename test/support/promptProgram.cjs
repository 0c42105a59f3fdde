// A small agent with an input box, which misbehaves on cue. It appends each thing that it does to the file it is given.
const { appendFileSync } = require('node:fs');

const [log, quirk] = process.argv.slice(2);
const note = (event) => appendFileSync(log, `${event}\n`);
let [draft, isAsking, isBusy, isFrozen] = ['', false, false, false];

function draw() {
  if (isFrozen) return;
  const box = `----\r\n> ${draft}\x1b7${draft ? '' : '\x1b[7mT\x1b[27;2mry this\x1b[m'}\r\n----\r\n`;
  process.stdout.write(`\x1b[H\x1b[2J${isAsking ? 'Allow?' : `${box}${isBusy ? 'working' : ''}\x1b8`}`);
}

function take(key, pasted) {
  if (pasted !== undefined) {
    note('pasted');
    [isAsking, isBusy, isFrozen] = [quirk === 'asks', quirk === 'works', quirk === 'freezes'];
    draft += pasted;
  } else if (key === '\r') {
    note(isAsking ? 'approved' : `sent ${draft.trim()}`);
    draft = '';
  } else if (key === '\x15') draft = '';
  else if (key[0] !== '\x1b') draft += key;
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (keys) => {
  // eslint-disable-next-line no-control-regex -- keys are escape sequences
  for (const [key, pasted] of keys.matchAll(/\x1b\[200~(.*?)\x1b\[201~|\x1b\[[^A-Za-z]*.|[^]/g)) take(key, pasted);
  draw();
});
process.on('SIGUSR2', () => {
  isFrozen = false;
  draw();
});
process.stdout.write(`${quirk === 'takes no paste' ? '' : '\x1b[?2004h'}\x1b]0;Action Required | shop\x07`);
draw();
