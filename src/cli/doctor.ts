import { Engine } from '../core/engine';
import { diagnose, diagnosticsText } from '../core/view/diagnostics';
import type { Host } from './host';

export function doctor({ roots, env, version, terminal }: Host, options: { json?: boolean }): void {
  const snapshot = new Engine({ roots, env, scope: 'all' }).read();
  const report = diagnose(snapshot, {
    Lookout: version,
    Node: process.versions.node,
    [process.platform]: process.arch,
  });
  if (options.json) terminal.printJson(report);
  else terminal.out.write(diagnosticsText(report));
}
