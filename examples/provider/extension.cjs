const { mkdirSync } = require('node:fs');
const { readdir, readFile } = require('node:fs/promises');
const { homedir } = require('node:os');
const { basename, join } = require('node:path');
const vscode = require('vscode');

const folder = join(homedir(), '.example-agent');

async function read(name) {
  return { id: basename(name, '.json'), ...JSON.parse(await readFile(join(folder, name), 'utf8')) };
}

exports.activate = (context) => {
  mkdirSync(folder, { recursive: true });
  const lookout = vscode.extensions.getExtension('agent-lookout.agent-lookout').exports;
  const registration = lookout.registerProvider({
    id: 'example',
    name: 'Example',
    watch: [folder],
    sessions: async () => Promise.all((await readdir(folder)).filter((name) => name.endsWith('.json')).map(read)),
  });
  context.subscriptions.push(registration);
};
