import { diffLines } from 'diff';
import type { Item } from '../../protocol/reader';
import type { PageLine } from '../io/transcriptPages';
import type { Narration, Narrator, Passage } from '../model/passage';
import { printableLines } from '../model/text';

/** In characters. A page gets only so much of each item at first, so that 200 of them cross the host unnoticed. */
const GLIMPSE = { open: 4000, folded: 400 };
const LONGEST_TEXT = 1_000_000;
const LARGEST_IMAGE = 16 * 2 ** 20;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
/** Past this many changed lines, finding the shortest diff takes too long to be worth it. */
const MOST_CHANGES = 1000;

const UNREADABLE: Narration = {
  id: null,
  at: null,
  passages: [{ kind: 'notice', text: 'A line of the transcript is not shown: it is damaged, or too large to read.' }],
};

/** What people see of a line. Unless `whole`, long texts are cut and images left out. */
export function itemsOf(
  { value, offset, isBlank }: Omit<PageLine, 'end' | 'isEnded'>,
  narrate: Narrator,
  whole: boolean,
): Item[] {
  if (isBlank) return [];
  const { id, at, passages } = value ? narrate(value) : UNREADABLE;
  return passages.flatMap((passage, index) => {
    const { kind, call, label } = passage;
    const isOpen = kind === 'prompt' || kind === 'reply';
    const limit = whole ? LONGEST_TEXT : GLIMPSE[isOpen ? 'open' : 'folded'];
    const [text, diff] = [textOf(passage), diffOf(passage)];
    const images = (passage.images ?? [])
      .filter(({ mediaType, data }) => IMAGE_TYPE.test(mediaType) && data.length <= LARGEST_IMAGE)
      .map(({ mediaType, data }) => (whole ? `data:${mediaType};base64,${data}` : ''));
    if (!call && !label && !text && images.length === 0) return [];
    const clip = (all: string) => printableLines(all.length > limit ? `${all.slice(0, limit)}…` : all).toWellFormed();
    return {
      kind,
      offset,
      index,
      id: `${id ?? offset} ${index}`,
      at,
      text: clip(text),
      label: call?.name ?? label ?? '',
      target: call?.target ?? '',
      callId: call?.id ?? null,
      failed: passage.failed ?? false,
      diff: clip(diff),
      agentId: passage.agentId ?? null,
      images,
      isClipped: !whole && (Math.max(text.length, diff.length) > limit || images.length > 0),
    };
  });
}

function textOf({ text = '', fields = [] }: Passage): string {
  const lines = fields.map(([label, value]) => (label && fields.length > 1 ? `${label}: ${value}` : value));
  return (text + lines.join('\n')).replace(/^[\r\n]+/, '').trimEnd();
}

function diffOf({ edits = [], patch }: Passage): string {
  return patch ?? edits.map(({ before, after }) => diffBetween(before, after)).join('\n@@\n');
}

function diffBetween(before: string, after: string): string {
  const changes = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: MOST_CHANGES });
  const runs = changes?.map(({ added, removed, value }) => [added ? '+' : removed ? '-' : ' ', value]) ?? [
    ['-', before],
    ['+', after],
  ];
  return runs
    .flatMap(([sign = '', lines]) =>
      lines
        ? lines
            .replace(/\n$/, '')
            .split('\n')
            .map((line) => sign + line)
        : [],
    )
    .join('\n');
}
