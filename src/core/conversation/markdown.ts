// A conversation as a Markdown file. Whatever shows the file must find in it no HTML, no remote image, and no link
// but to a web page.
import { date, clock } from '../../format';
import type { Item } from '../../protocol/reader';

const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*)/;
/** What is harmless as it stands, and then what is not. A bar could end a table's cell in the middle of code. */
const INLINE = /(\\[^]|(?<!`)`[^`|]+`(?!`)|\]\(https?:\/\/[\w./?&=#%~:+@-]+\))|[`<]|(?<=!)\[|(?<=\])[(:]/g;

export function asPlainMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>#|&~]/g, '\\$&');
}

export function fileNameFor(name: string): string {
  return `${(name.match(/[\p{L}\p{N}]+/gu) ?? ['conversation']).slice(0, 8).join('-').slice(0, 60).toWellFormed()}.md`;
}

export function markdownHeading(title: string, about: string): string {
  return `# ${asPlainMarkdown(title)}\n\n${asPlainMarkdown(about)}\n\n`;
}

export function markdownOf({ kind, at, text, label, target, diff, images, failed }: Item): string {
  const pictures = images.flatMap((address) => (/^[\w:;,/+=]+$/.test(address) ? `![Image](${address})` : []));
  const blocks = (...parts: string[]) => `${[...parts, ...pictures].filter(Boolean).join('\n\n')}\n\n`;
  switch (kind) {
    case 'prompt': {
      const when = at === null ? '' : `, ${date(at)} ${new Date(at).getFullYear()} ${clock(at)}`;
      // In a quotation an indented line would lose its indent, or turn into code with its escapes showing.
      const words = /^[ \t]/m.test(text)
        ? fenced(text)
        : asPlainMarkdown(text).replace(/^/gm, '> ').replace(/\n/g, '  \n');
      return blocks(`## ${asPlainMarkdown(label) || 'You'}${when}`, words);
    }
    case 'reply':
      return blocks(disarmed(text));
    case 'thought':
      return blocks('**Thinking**', disarmed(text));
    case 'call':
      return blocks(`**${asPlainMarkdown(label)}**`, fenced(text || target), fenced(diff, 'diff'));
    case 'result':
      return blocks(failed ? '**Failed**' : '', fenced(text, 'output'));
    case 'compaction':
      return blocks(label && `---\n\n**${asPlainMarkdown(label)}**`, disarmed(text));
    case 'notice':
      return blocks(fenced(text));
    case 'failure':
      return blocks('**Error**', fenced(text));
  }
}

function fenced(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return code && `${fence}${language}\n${code}\n${fence}`;
}

/** Every block of code moves to the margin, where no parser can take it for anything else. */
function disarmed(markdown: string): string {
  const lines = markdown.split('\n');
  const parts: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const [, indent = '', fence, language] = FENCE.exec(line) ?? [];
    if (!fence) {
      parts.push(line.replace(INLINE, (found, harmless?: string) => harmless ?? `\\${found}`));
      continue;
    }
    const code: string[] = [];
    const closes = (text: string) => text.startsWith(fence) && /^(`+|~+)$/.test(text);
    while (++index < lines.length && !closes(lines[index]?.trim() ?? '')) {
      const inner = lines[index] ?? '';
      code.push(inner.startsWith(indent) ? inner.slice(indent.length) : inner);
    }
    parts.push(fenced(code.join('\n'), language));
  }
  return parts.join('\n');
}
