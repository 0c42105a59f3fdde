import * as vscode from 'vscode';

/** Opens a text in an editor that asks nothing when it is closed, and returns its address. */
export async function showReadOnly(name: string, text: string): Promise<vscode.Uri> {
  // The editor caches a text by its address.
  const uri = vscode.Uri.from({ scheme: 'lookout', path: name, query: String(Date.now()) });
  const provider = vscode.workspace.registerTextDocumentContentProvider(uri.scheme, {
    provideTextDocumentContent: ({ query }) => (query === uri.query ? text : undefined),
  });
  try {
    await vscode.window.showTextDocument(uri);
    return uri;
  } finally {
    provider.dispose();
  }
}
