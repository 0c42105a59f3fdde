export interface Page {
  /** The one source that the page may load from, in Content Security Policy terms. */
  origin: string;
  script: string;
  styles: string[];
}

/** The shell of a page. It holds no session text: all of that arrives as messages, and is set as text. */
export function pageHtml({ origin, script, styles }: Page): string {
  const policy = `default-src 'none'; script-src ${origin}; style-src ${origin}; connect-src ${origin}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Lookout</title>
    <link rel="icon" href="data:,">
    ${styles.map((href) => `<link rel="stylesheet" href="${href}">`).join('')}
    <script defer src="${script}"></script>
  </head>
  <body></body>
</html>`;
}
