import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SessionCharts } from '../../src/protocol';
import type { Connection } from '../connection';
import { Icon } from '../Icon';
import { Pending } from '../Pending';
import { useAnswer } from '../useAnswer';
import { Advice } from './Advice';
import { Agents } from './Agents';
import { Tokens } from './Tokens';
import { Vitals } from './Vitals';
import { Activity, FilesTouched } from './Work';

interface DetailProps {
  connection: Connection;
  id: string;
  /** What to call it until the answer comes. */
  title?: string;
  actions?: ComponentChildren;
  /** Whether Lookout can type into the session. */
  takesText?: boolean;
  drawCharts?: (charts: SessionCharts) => ComponentChildren;
  onBack: () => void;
}

/** One session, in place of the list that it was opened from. Give it `id` as its key. */
export function Detail({ connection, id, title, actions, takesText, drawCharts, onBack }: DetailProps) {
  const [agentId, setAgentId] = useState<string | null>(null);
  const { answer } = useAnswer(connection, { type: 'detail', id, agentId, charts: drawCharts !== undefined });
  const detail = answer?.type === 'detail' ? answer.detail : null;
  const back = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    // A page that has only been restored must not take the keyboard from where the user is.
    if (document.hasFocus()) back.current?.focus();
    const leave = ({ key, altKey, ctrlKey, metaKey, target }: KeyboardEvent) => {
      const isPlain = !altKey && !ctrlKey && !metaKey && !(target instanceof HTMLSelectElement);
      if (isPlain && (key === 'Escape' || key === 'ArrowLeft')) onBack();
    };
    addEventListener('keydown', leave);
    return () => removeEventListener('keydown', leave);
  }, []);

  return (
    <div class="detail">
      <div class="row top">
        <button ref={back} class="tool" title="Back (Esc)" aria-label="Back" onClick={onBack}>
          <Icon name="back" />
        </button>
        <h2 class="title" title={detail?.title}>
          {detail?.title ?? title ?? 'Session'}
        </h2>
        {detail?.hasOnlyTotals !== true && (
          <button
            class="tool"
            title="Open Conversation"
            aria-label="Open Conversation"
            onClick={() =>
              connection.send({ type: 'open-reader', place: { view: 'conversation', id, agentId, found: null } })
            }
          >
            <Icon name="conversation" />
          </button>
        )}
        {actions}
      </div>
      {detail ? (
        <>
          <p class="state" data-look={detail.look}>
            <strong>{detail.status}</strong> {detail.line.before}
            {detail.line.code && <code>{detail.line.code}</code>}
            {detail.line.after}
          </p>
          {detail.note && <p class="note">{detail.note}</p>}
          {detail.warning && <p class="note warning">{detail.warning}</p>}
          {detail.charts && drawCharts?.(detail.charts)}
          <div class="parts">
            <Vitals detail={detail} />
            {!detail.hasOnlyTotals && (
              <>
                <Advice
                  advice={detail.advice}
                  onSend={takesText ? (rule) => connection.send({ type: 'send-prompt', rule }) : undefined}
                />
                <Agents connection={connection} detail={detail} openId={agentId} onOpen={setAgentId} />
                <Tokens detail={detail} />
                <Activity detail={detail} />
                <FilesTouched connection={connection} detail={detail} />
              </>
            )}
          </div>
        </>
      ) : (
        <Pending answer={answer} />
      )}
    </div>
  );
}
