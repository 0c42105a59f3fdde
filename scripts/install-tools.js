// Installs the real programs that the end-to-end tests and benchmarks drive, under .cache/ and away from the product.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });
const fromNpm = (folder, spec) => run('npm', 'install', '--prefix', folder, '--no-save', '--loglevel=error', spec);
const fromConda = (folder, spec) => {
  rmSync(folder, { recursive: true });
  run('micromamba', 'create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', spec);
};

const TOOLS = {
  'code-server': [fromConda, 'code-server=4.114.0'],
  powershell: [fromConda, 'powershell=7.6.6'],
  ccusage: [fromNpm, 'ccusage@20.0.24'],
  claude: [fromNpm, '@anthropic-ai/claude-code@2.1.358'],
  codex: [fromNpm, '@openai/codex@0.177.4'],
};

for (const name of process.argv.slice(2)) {
  const [install, spec] = TOOLS[name];
  const folder = resolve('.cache', name);
  const marker = resolve(folder, `installed-${spec.split(/[@=]/).at(-1)}`);
  if (existsSync(marker)) continue;
  console.error(`Installing ${spec}…`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  try {
    install(folder, spec);
  } catch (error) {
    console.error(error.code === 'ENOENT' ? `${name} needs ${error.path} on PATH.` : error.message);
    process.exit(1);
  }
  writeFileSync(marker, '');
}
