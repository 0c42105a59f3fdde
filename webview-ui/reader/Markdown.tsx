import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild } from 'preact';
import { useMemo } from 'preact/hooks';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A link that is not followed still reads as its words.
parser.validateLink = () => true;

/** Emphasis can nest deeply enough to overflow the stack while it is drawn. */
const DEEPEST = 40;
const WEB_ADDRESS = /^https?:\/\//i;
const EMBEDDED_IMAGE = /^data:image\/(png|jpeg|gif|webp);base64,/;

/** Built from tokens, never from HTML. Only web addresses become links, and no image is fetched. */
export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{nodesOf(parser.parse(text, {}))}</div>, [text]);
}

function nodesOf(tokens: readonly Token[]): ComponentChild[] {
  const open: { token: Token | null; children: ComponentChild[] }[] = [{ token: null, children: [] }];
  let depth = 0;
  for (const token of tokens) {
    depth += token.nesting;
    if (token.nesting !== 0 && Math.max(depth, depth - token.nesting) > DEEPEST) continue;
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    open.at(-1)?.children.push(closed?.token ? containerOf(closed.token, closed.children) : leafOf(token));
  }
  return open[0]?.children ?? [];
}

function containerOf(token: Token, children: ComponentChild[]): ComponentChild {
  const attribute = (name: string) => String(token.attrGet(name) ?? '');
  if (token.hidden) return children;
  switch (token.type) {
    case 'link_open':
      return linkTo(attribute('href'), children);
    // A reply's headings are no part of the page's outline.
    case 'heading_open':
      return <p class={`heading ${token.tag}`}>{children}</p>;
    case 'ordered_list_open':
      return <ol start={Number(attribute('start') || 1)}>{children}</ol>;
    case 'table_open':
      return (
        <div class="wide" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    case 'th_open':
    case 'td_open':
      return h(token.tag, { 'data-align': /right|center/.exec(attribute('style'))?.[0] }, children);
    default:
      return h(token.tag, null, children);
  }
}

function leafOf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return nodesOf(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{token.content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image': {
      const address = String(token.attrGet('src'));
      const name = token.content || 'Image';
      return EMBEDDED_IMAGE.test(address) ? <img src={address} alt={name} /> : linkTo(address, name);
    }
    default:
      return token.content;
  }
}

function linkTo(address: string, children: ComponentChild): ComponentChild {
  if (!WEB_ADDRESS.test(address)) return <span title={address}>{children}</span>;
  return (
    <a href={address} title={address} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
