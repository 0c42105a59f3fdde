import { build } from 'esbuild';
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { writeNotices } from './notices.js';
import { copyPty, PTY_PACKAGE, ptyBesideBundle } from './pty.js';
import { writeSounds } from './sounds.js';

const debug = Boolean(process.env.LOOKOUT_DEBUG_BUILD);
const common = { bundle: true, outdir: 'dist', minify: !debug, sourcemap: debug, metafile: true, logLevel: 'warning' };
// jsonc-parser's main build loads its parts at run time, so only its module build can be bundled.
const editorNode = {
  ...common,
  mainFields: ['module', 'main'],
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
};
/** The CLI runs in the user's own Node, which is newer than that of VS Code 1.93. */
const node = { ...editorNode, target: 'node26' };

/** Runs each `*.inline.ts` now, and bundles only the data that it exports. */
const inlineData = {
  name: 'inline-data',
  setup(bundler) {
    bundler.onLoad({ filter: /\.inline\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        ...node,
        entryPoints: [path],
        packages: 'external',
        sourcemap: false,
        write: false,
      });
      const module = {};
      new Function('module', 'require', outputFiles[0].text)(module, createRequire(path));
      return { contents: JSON.stringify(module.exports), loader: 'json' };
    });
  },
};

/** Commands with large dependencies get a bundle each, so that the others start no slower for them. */
const OWN_BUNDLES = ['live', 'serve', 'manage', 'setup'];
/** The same for the extension, whose activation must not wait for its set-up code. */
const EDITOR_BUNDLE = 'editorSetup';
/** A library that any bundle may need, and few ever do. */
const DAEMON_BUNDLE = 'daemonClient';
const ownBundles = {
  name: 'own-bundles',
  setup(bundler) {
    bundler.onResolve(
      { filter: new RegExp(`^\\./(${[...OWN_BUNDLES, EDITOR_BUNDLE, DAEMON_BUNDLE].join('|')})$`) },
      ({ path, kind }) => (kind === 'dynamic-import' ? { path: `${path}.cjs`, external: true } : null),
    );
    bundler.onResolve({ filter: /^(fzstd|\.\.\/mcp)$/ }, ({ path }) => ({
      path: `./${basename(path)}.cjs`,
      external: true,
    }));
  },
};

/** esbuild copies the editor's API for each file that imports it, which was a fifth of activation. This copies it once. */
const oneEditorApi = {
  name: 'one-editor-api',
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ namespace }) =>
      namespace === 'editor' ? { external: true } : { path: 'vscode', namespace: 'editor' },
    );
    bundler.onLoad({ filter: /^/, namespace: 'editor' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** jsonc-parser's formatter fills tables as it loads, for 3 ms. This lets it be left out where nothing calls it. */
const leanJsonc = {
  name: 'lean-jsonc',
  setup(bundler) {
    bundler.onResolve({ filter: /\/(format|edit|string-intern)$/ }, ({ path, resolveDir }) =>
      resolveDir.includes('jsonc-parser') ? { path: join(resolveDir, `${path}.js`), sideEffects: false } : null,
    );
  },
};

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...editorNode,
    entryPoints: [
      'src/extension.ts',
      'src/mcp.ts',
      'src/worker.ts',
      'src/historyWorker.ts',
      'src/keeperWorker.ts',
      'src/readAheadWorker.ts',
      'src/core/guests/guest.ts',
      `src/ui/${EDITOR_BUNDLE}.ts`,
      `src/core/providers/codex/${DAEMON_BUNDLE}.ts`,
    ],
    entryNames: '[name]',
    external: ['bufferutil', 'utf-8-validate'],
    supported: { 'dynamic-import': false },
    plugins: [inlineData, ownBundles, oneEditorApi],
  }),
  build({
    ...node,
    entryPoints: { lookout: 'src/cli/main.ts' },
    banner: { js: '#!/usr/bin/env node' },
    supported: { 'dynamic-import': false },
    plugins: [inlineData, ownBundles, leanJsonc],
  }),
  build({
    ...node,
    entryPoints: OWN_BUNDLES.map((name) => `src/cli/${name}.ts`),
    supported: { 'dynamic-import': false },
    plugins: [inlineData, ownBundles],
  }),
  build({ ...editorNode, entryPoints: { fzstd: 'fzstd' } }),
  build({
    ...editorNode,
    entryPoints: { relay: 'src/hooks/relay/main.ts' },
    supported: { 'dynamic-import': false },
    plugins: [ptyBesideBundle],
  }),
  build({
    ...common,
    entryPoints: {
      sidebar: 'webview-ui/main.tsx',
      dashboard: 'webview-ui/dashboard/main.tsx',
      reader: 'webview-ui/reader/main.tsx',
      browser: 'webview-ui/browser.css',
      floating: 'webview-ui/floating.css',
    },
    target: 'chrome124',
    loader: { '.svg': 'dataurl' },
  }),
]);
cpSync('src/hooks/scripts', 'dist/scripts', { recursive: true });
cpSync('src/api.ts', 'dist/api.d.ts');
copyPty();
writeSounds();
chmodSync('dist/lookout.cjs', 0o755);
writeNotices(results, [PTY_PACKAGE]);
