// node-pty finds its binaries, and on Windows its workers, by path, so it is shipped as files beside the relay.
import { chmodSync, cpSync, writeFileSync } from 'node:fs';

export const PTY_PACKAGE = 'node_modules/node-pty';
const COPY = 'dist/node-pty';
/** Debug symbols, and a copy of ConPTY that only an option turns on. */
const UNUSED = /\.pdb$|[\\/]conpty$/;

export const ptyBesideBundle = {
  name: 'pty-beside-bundle',
  setup(bundler) {
    bundler.onResolve({ filter: /^node-pty$/ }, () => ({ path: './node-pty/lib/index.js', external: true }));
  },
};

export function copyPty() {
  for (const part of ['lib', 'prebuilds'])
    cpSync(`${PTY_PACKAGE}/${part}`, `${COPY}/${part}`, { recursive: true, filter: (path) => !UNUSED.test(path) });
  writeFileSync(`${COPY}/package.json`, '{ "type": "commonjs" }\n');
  for (const arch of ['arm64', 'x64']) chmodSync(`${COPY}/prebuilds/darwin-${arch}/spawn-helper`, 0o755);
}
