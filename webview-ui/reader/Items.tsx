import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { moment } from '../../src/format';
import type { ConversationHead, Item, ReaderPlace, ThreadAddress } from '../../src/protocol/reader';
import type { Connection } from '../connection';
import { Icon } from '../Icon';
import { highlight } from './highlight';
import { Markdown } from './Markdown';
import { useWhole } from './useConversation';
import { useInView } from './useInView';

/** What every item of one conversation needs. */
export interface Scene {
  connection: Connection;
  thread: ThreadAddress;
  found: (ReaderPlace & { view: 'conversation' })['found'];
  subagents: ConversationHead['subagents'];
  goTo: (agentId: string) => void;
}

interface ItemProps {
  item: Item;
  scene: Scene;
}

export function ItemView({ item, result, scene }: ItemProps & { result: Item | undefined }) {
  switch (item.kind) {
    case 'prompt':
      return (
        <div class="prompt">
          <h2 class="row minor">
            <strong class="text">{item.label || 'You'}</strong>
            {item.at !== null && moment(item.at)}
          </h2>
          <Body item={item} scene={scene} />
        </div>
      );
    case 'reply':
    case 'result':
      return <Body item={item} scene={scene} />;
    case 'call':
      return <Call item={item} result={result} scene={scene} />;
    case 'compaction':
    case 'thought':
      if (!item.text) return <p class="minor compaction">{item.label}</p>;
      return (
        <Fold summary={item.kind === 'thought' ? 'Thinking' : item.label || 'Summary of the conversation so far'}>
          <Body item={item} scene={scene} />
        </Fold>
      );
    case 'notice':
    case 'failure': {
      const [first, ...rest] = item.text.trim().split('\n');
      const tone = item.kind === 'failure' ? 'failure' : '';
      if (rest.length === 0 && !item.isClipped) return <p class={`aside ${tone}`}>{first}</p>;
      return (
        <Fold summary={<span class={`text ${tone}`}>{first}</span>}>
          <Body item={item} scene={scene} />
        </Fold>
      );
    }
  }
}

function Call({ item, result, scene }: ItemProps & { result: Item | undefined }) {
  const subagent = scene.subagents.find(
    ({ id, callId }) => callId === item.callId || id === (result?.agentId ?? item.agentId),
  );
  const summary = (
    <>
      <strong>{item.label}</strong>
      <code class="text">{item.target}</code>
      {result?.failed && <span class="failure">failed</span>}
    </>
  );
  return (
    <div class="call">
      <Fold summary={summary} startsOpen={[item, result].some((one) => one && isFound(one, scene))}>
        <Body item={item} scene={scene} />
        {result && <Body item={result} scene={scene} />}
      </Fold>
      {subagent && (
        <button class="link" onClick={() => scene.goTo(subagent.id)}>
          Open sub-agent
        </button>
      )}
    </div>
  );
}

/** What is inside is not made, or fetched, until it is opened. */
function Fold(props: { summary: ComponentChildren; children: ComponentChildren; startsOpen?: boolean }) {
  const [isOpen, setOpen] = useState(props.startsOpen ?? false);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row">
        <Icon name={isOpen ? 'unfolded' : 'folded'} />
        {props.summary}
      </summary>
      {isOpen && <div class="unfolded">{props.children}</div>}
    </details>
  );
}

function Body({ item: glimpse, scene }: ItemProps) {
  const isTarget = isFound(glimpse, scene);
  const [isSeen, setSeen] = useState(isTarget);
  const element = useInView<HTMLDivElement>(() => setSeen(true), glimpse.isClipped);
  const { kind, text, diff, images, isClipped } = useWhole(scene.connection, scene.thread, glimpse, isSeen);
  useLayoutEffect(() => {
    if (isTarget && element.current) highlight(element.current, scene.found?.text ?? '');
  }, [isClipped]);

  const repeatsSummary = diff !== '' && glimpse.target !== '' && !text.includes('\n') && text.endsWith(glimpse.target);
  const isMarkdown = kind === 'reply' || kind === 'thought' || kind === 'compaction';
  return (
    <div ref={element} class="body" data-kind={kind} data-found={isTarget || undefined}>
      {isMarkdown ? <Markdown text={text} /> : text && !repeatsSummary && <pre>{text}</pre>}
      {diff && (
        <pre class="diff">
          {diff.split('\n').map((line, index) => (
            <span key={index} data-sign={line.charAt(0)}>
              {`${line}\n`}
            </span>
          ))}
        </pre>
      )}
      {images.map((address, index) =>
        address ? (
          <img key={index} src={address} alt="An image in the conversation" />
        ) : (
          <div key={index} class="img" />
        ),
      )}
      {kind === 'result' && !text && images.length === 0 && <p class="minor">No output</p>}
    </div>
  );
}

export function isFound({ offset, index }: Item, { found }: Scene): boolean {
  return offset === found?.offset && index === found.index;
}
