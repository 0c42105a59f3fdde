import { diagnose, diagnosticsText } from '../core/view/diagnostics';
import { createEngine } from './engine';
import type { Host } from './host';

export async function doctor(host: Host, options: { json?: boolean }): Promise<void> {
  const { version, terminal } = host;
  const snapshot = await createEngine(host, 'all').readWithHistory();
  const report = diagnose(snapshot, {
    Lookout: version,
    Node: process.versions.node,
    [process.platform]: process.arch,
  });
  if (options.json) terminal.printJson(report);
  else terminal.out.write(diagnosticsText(report));
}
