// Installs the dependencies when they are missing or out of date, so that any npm script works in a bare clone.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const locked = read('package-lock.json').packages;
const isInstalled = (name) => {
  const folder = `node_modules/${name}`;
  return existsSync(`${folder}/package.json`) && read(`${folder}/package.json`).version === locked[folder].version;
};

if (!Object.keys(locked[''].devDependencies).every(isInstalled)) {
  console.error('Installing dependencies…');
  execSync('npm ci --include=dev --ignore-scripts --loglevel=error', { stdio: ['ignore', 2, 2] });
}
