import type { ComponentChild } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../src/format';
import type { DetailView, WorkView } from '../../src/protocol';
import type { Connection } from '../connection';
import { Icon } from '../Icon';
import { Section } from './Section';

const FIRST_ROWS = 6;
const OUTCOMES = {
  pending: 'running',
  done: 'done',
  failed: 'failed',
  declined: 'closed',
  interrupted: 'closed',
} as const;

export function Activity({ detail: { timeline, calls } }: { detail: DetailView }) {
  if (!timeline) return null;
  const { bars, span } = timeline;
  const [most, all] = [Math.max(...bars), bars.reduce((sum, count) => sum + count)];
  const busy = bars.filter(Boolean).length;
  return (
    <Section title="Activity" aside={span}>
      <div
        class="timeline"
        role="img"
        aria-label={`${counted(all, 'request')}, in ${busy} of ${bars.length} equal stretches of ${span}`}
      >
        {bars.map((count, index) => (
          <span key={index} style={{ height: `${(100 * count) / most}%` }} />
        ))}
      </div>
      <Calls calls={calls} />
    </Section>
  );
}

export function FilesTouched({ connection, detail }: { connection: Connection; detail: DetailView }) {
  if (detail.files.length === 0) return null;
  return (
    <Section title="Files" aside={detail.fileCount}>
      <Files connection={connection} files={detail.files} />
    </Section>
  );
}

export function Calls({ calls }: { calls: WorkView['calls'] }) {
  return (
    <Shortened label="Tool calls, newest first">
      {calls.map(({ time, tool, target, outcome }, index) => (
        <li key={index} class="row minor call" title={`${tool} ${target}`}>
          <Icon name={OUTCOMES[outcome]} />
          <span class="unseen">{outcome}</span>
          <span class="text">
            <b>{tool}</b> {target}
          </span>
          <span>{time}</span>
        </li>
      ))}
    </Shortened>
  );
}

export function Files({ connection, files }: { connection: Connection; files: WorkView['files'] }) {
  const Row = connection.inEditor ? 'button' : 'div';
  return (
    <Shortened label="Files">
      {files.map(({ path, name, edited, change }) => (
        <li key={path}>
          <Row class="row item file" title={name} onClick={() => connection.send({ type: 'open-file', path })}>
            <Icon name={edited ? 'edited' : 'read'} />
            <span class="text">
              <bdi>{name}</bdi>
            </span>
            <span class="minor">{change}</span>
          </Row>
        </li>
      ))}
    </Shortened>
  );
}

function Shortened({ label, children }: { label: string; children: ComponentChild[] }) {
  const [isWhole, setWhole] = useState(false);
  if (children.length === 0) return null;
  return (
    <>
      <ul aria-label={label}>{isWhole ? children : children.slice(0, FIRST_ROWS)}</ul>
      {children.length > FIRST_ROWS && (
        <button class="link more" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show ${children.length - FIRST_ROWS} more`}
        </button>
      )}
    </>
  );
}
