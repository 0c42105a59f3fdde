import { useSignal, useSignalEffect, type Signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { needYou, vitalsLine } from '../src/format';
import type { Layout } from '../src/protocol';
import { BrowserExtras } from './BrowserExtras';
import { CardView } from './CardView';
import { Detail } from './detail/Detail';
import { Icon } from './Icon';
import { KEYS } from './keyboard';
import { Limits } from './Limits';
import { Meter } from './Meter';
import { NoticeView } from './NoticeView';
import { RenameBox } from './RenameBox';
import type { Store } from './store';

export function Sidebar({ store }: { store: Store }) {
  const closedOpen = useSignal(false);
  const id = store.detail.value;
  const card = store.cards.value.get(id ?? '');
  useSignalEffect(() => {
    const count = store.layout.value?.needYou;
    document.title = count ? `(${count}) Lookout` : 'Lookout';
  });

  const board = <Board store={store} closedOpen={closedOpen} />;
  const tool = (label: string, icon: 'dormant' | 'elsewhere', onClick: () => void) => (
    <button class="tool" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
  const goToTerminal = card?.offers.includes('resume')
    ? tool('Resume', 'dormant', () => store.command('resume', card.id))
    : card?.elsewhere === null &&
      tool('Go to its terminal', 'elsewhere', () => store.connection.send({ type: 'open', id: card.id }));
  return (
    <main class={store.disconnected.value ? 'stale' : undefined}>
      <h1 class="unseen">Lookout sessions</h1>
      <NoticeView notice={store.disconnected.value} tone="failure" />
      {store.layout.value?.demo && <p class="demo">Demo: these sessions are invented.</p>}
      {id === null ? (
        <>
          {board}
          {!store.connection.inEditor && <BrowserExtras board={<main>{board}</main>} />}
        </>
      ) : (
        <Detail
          key={id}
          connection={store.connection}
          id={id}
          title={card?.title}
          actions={goToTerminal}
          takesText={card?.control === 'text'}
          onBack={() => store.focus(id)}
        />
      )}
    </main>
  );
}

function focusList(): void {
  document.querySelector<HTMLElement>('.card[tabindex="0"], .fold, .start')?.focus();
}

function Board({ store, closedOpen }: { store: Store; closedOpen: Signal<boolean> }) {
  const layout = store.layout.value;
  const request = store.focusRequest.value;
  const renamed = store.cards.value.get(store.renaming.value ?? '');
  const hadFocus = document.activeElement?.classList.contains('card');

  useLayoutEffect(() => {
    if (request && !renamed) focusList();
  }, [request]);
  // A card loses the focus when it is moved, closed or cleared. The list keeps it, but never takes it from elsewhere.
  useLayoutEffect(() => {
    if (hadFocus && document.hasFocus() && document.activeElement === document.body) focusList();
  });

  const visible = layout
    ? [...layout.groups.flatMap((group) => group.cards), ...(closedOpen.value ? layout.closed : [])]
    : [];
  // One card is in the tab order, and the arrow keys move between them.
  const tabStop = [store.selected.value, layout?.active, layout?.longestWait, ...visible].find(
    (id) => id && visible.includes(id),
  );
  const list = (label: string, ids: string[]) => (
    <ul role="listbox" aria-label={label}>
      {ids.map((id) => {
        const card = store.cards.value.get(id);
        const flags = { selected: id === store.selected.value, explained: id === store.explained.value };
        return (
          card && (
            <CardView
              key={id}
              store={store}
              card={card}
              {...flags}
              tabStop={id === tabStop}
              active={id === layout?.active}
            />
          )
        );
      })}
    </ul>
  );

  return (
    <div class="board">
      {layout && <Vitals layout={layout} store={store} />}
      {layout && <Limits limits={layout.limits} />}
      {typeof layout?.scanProgress === 'number' && (
        <p class="row minor scan">
          Reading usage history <Meter fraction={layout.scanProgress} tone="progress" />{' '}
          {Math.round(layout.scanProgress * 100)}%
        </p>
      )}
      <NoticeView notice={layout?.problems} tone="warning" />
      {store.showsKeys.value && (
        <dl class="keys minor" aria-label="Keys">
          {KEYS.map(([keys, action]) => (
            <div key={keys}>
              <dt>{keys}</dt>
              <dd>{action}</dd>
            </div>
          ))}
        </dl>
      )}
      <NoticeView notice={layout?.empty} tone="quiet" />
      {layout?.empty && store.connection.inEditor && (
        <button class="start" onClick={() => store.command('newSession', null)}>
          New Session
        </button>
      )}
      {visible.length === 0 && (layout?.loading ?? !store.disconnected.value) && (
        <p class="notice quiet">Looking for sessions…</p>
      )}
      {layout?.groups.map(({ name, path, cards }) => (
        <section key={path} class="group">
          <h2 title={path}>{name}</h2>
          {list(`Sessions in ${name}`, cards)}
        </section>
      ))}
      {layout && layout.closed.length > 0 && (
        <section class="group">
          <button class="fold" aria-expanded={closedOpen.value} onClick={() => (closedOpen.value = !closedOpen.value)}>
            <Icon name={closedOpen.value ? 'unfolded' : 'folded'} />
            Closed today ({layout.closed.length})
          </button>
          {closedOpen.value && list('Closed today', layout.closed)}
        </section>
      )}
      {layout && !layout.loading && store.connection.inEditor && (
        <button class="link past" onClick={() => store.command('showProjects', null)}>
          Projects and past sessions
        </button>
      )}
      {renamed && <RenameBox key={renamed.id} store={store} card={renamed} />}
    </div>
  );
}

function Vitals({ layout, store }: { layout: Layout; store: Store }) {
  const { longestWait, failed, working, idle } = layout;
  const { today } = layout;
  if (layout.groups.length === 0 && !today) return null;
  const waits = layout.needYou > 0;
  return (
    <div class="vitals" role="status">
      {longestWait ? (
        <button
          class={waits ? 'attention' : 'failure'}
          title="Go to the longest wait"
          onClick={() => store.open(longestWait)}
        >
          {waits ? needYou(layout.needYou) : vitalsLine({ failed })}
        </button>
      ) : (
        <strong>Nothing needs you</strong>
      )}{' '}
      <span>{vitalsLine({ failed: waits ? failed : 0, working }) || vitalsLine({ idle })}</span>{' '}
      {today && (
        <span class="today" title={today.tooltip} aria-live="off">
          {today.label}
        </span>
      )}
    </div>
  );
}
