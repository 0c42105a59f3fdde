/** Without a gateway's prefix or a snapshot's date. Up to 5.2, a model's Codex variants cost the same as it. */
export function canonicalModel(id: string): string {
  return id
    .toLowerCase()
    .replace(/^(?:.*\/|openai\.)/, '')
    .replace(/-\d{4}-\d\d-\d\d$|-latest$/, '')
    .replace(/^(gpt-5(?:\.[12])?)-codex(?:-max)?$/, '$1');
}

/** "GPT-6.3 Astra". */
export function modelName(id: string): string {
  const [, version, words = ''] = /^gpt-(\d[\d.]*)((?:-[a-z]+)*)$/.exec(id) ?? [];
  return version ? `GPT-${version}${words.replace(/-(.)/g, (_, first: string) => ` ${first.toUpperCase()}`)}` : id;
}
