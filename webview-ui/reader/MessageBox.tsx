import type { ConversationHead } from '../../src/protocol/reader';
import { Icon } from '../Icon';
import type { ReaderStore } from './store';

/** What an open session is doing, and for one that Lookout started, a way to answer it. */
export function MessageBox({ store, state }: { store: ReaderStore; state: ConversationHead['state'] }) {
  const { connection, draft } = store;
  const { takesText, held } = store.steering.value;
  const send = (event: Event) => {
    event.preventDefault();
    if (draft.value.trim()) connection.send({ type: 'send-message', text: draft.value });
  };
  if (!state && !takesText) return null;
  return (
    <div class="foot">
      {state && (
        <p class="row state" role="status" data-look={state.look}>
          <strong>{state.status}</strong>
          {state.look !== 'idle' && <span class="text">{state.line}</span>}
        </p>
      )}
      {held && (
        <p class="row minor held">
          <Icon name="held" />
          <span class="text">{held}</span>
          <button class="link" onClick={() => connection.send({ type: 'cancel-held' })}>
            Cancel
          </button>
        </p>
      )}
      {takesText && (
        <div class="compose">
          <textarea
            class="control"
            aria-label="Message"
            placeholder="Send a message. It waits for an idle prompt, and goes as one line."
            value={draft.value}
            onInput={(event) => (draft.value = event.currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && send(event)}
          />
          <button class="control" onClick={send}>
            Send
          </button>
        </div>
      )}
    </div>
  );
}
