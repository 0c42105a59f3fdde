const PURE = '^src/(core/(advisor|detail|fleet|model|usage|view)/|format\\.ts)';
const SHARED = '^src/(protocol/|(api|format)\\.ts)';
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid('pure-code-does-no-io', { path: PURE }, { dependencyTypes: ['core'] }),
    forbid('pure-code-stays-pure', { path: PURE }, { path: '^src/', pathNot: [PURE, SHARED] }),
    forbid('core-knows-nothing-above', { path: '^src/(core|hooks)/' }, { path: '^(src/(ui|cli)/|webview-ui/)' }),
    forbid('only-ui-imports-vscode', { pathNot: '^src/(ui/|extension\\.ts)' }, { path: '(^|/)vscode(/|$)' }),
    forbid('ui-never-imports-cli', { path: '^src/ui/' }, { path: '^src/cli/' }),
    forbid('cli-never-imports-ui', { path: '^src/cli/' }, { path: '^src/ui/' }),
    forbid(
      'providers-never-import-each-other',
      { path: '^src/core/providers/([^/]+)/' },
      { path: '^src/core/providers/[^/]+/', pathNot: '^src/core/providers/$1/' },
    ),
    forbid(
      'generic-code-names-no-provider',
      { pathNot: '^src/core/providers/(index\\.ts|profiles\\.ts|[^/]+/)' },
      { path: '^src/core/providers/[^/]+/' },
    ),
    forbid('the-window-loads-no-reader', { path: '^src/(ui/|extension)' }, { path: '^src/core/providers/index' }),
    forbid(
      'generic-setup-names-no-agent',
      { pathNot: '^src/hooks/install/(agents\\.ts|[^/]+/)' },
      { path: '^src/hooks/install/[^/]+/' },
    ),
    forbid(
      'charts-stay-in-the-dashboard',
      { pathNot: '^webview-ui/dashboard/' },
      { path: '(^webview-ui/dashboard/|node_modules/chart\\.js/)' },
    ),
    forbid('the-api-imports-nothing', { path: '^src/api\\.ts' }, {}),
    forbid('shared-files-import-nothing', { path: SHARED }, { pathNot: SHARED }),
    forbid('page-knows-only-the-protocol', { path: '^webview-ui/' }, { path: '^src/', pathNot: SHARED }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'types', 'default'] },
  },
};
