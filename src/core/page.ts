import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * A page with its built script and styles inside it, since each file that a webview fetches delays the first cards.
 * It holds no session text: all of that arrives as messages, and is set as text.
 */
export function pageHtml(assets: string, script: string, styles: readonly string[]): string {
  const [code, ...sheets] = [script, ...styles].map((name) => readFileSync(join(assets, name), 'utf8'));
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Lookout</title>
    <link rel="icon" href="data:,">
    <style nonce="${nonce}">${sheets.join('')}</style>
  </head>
  <body><script nonce="${nonce}">${code ?? ''}</script></body>
</html>`;
}
