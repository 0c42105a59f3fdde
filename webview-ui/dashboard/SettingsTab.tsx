import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SettingsAction, SettingScope, SettingsPage } from '../../src/protocol';
import type { Connection } from '../connection';
import { NoticeView } from '../NoticeView';
import { Pending } from '../Pending';
import { SettingRow } from './SettingRow';
import './settings.css';

const SCOPES: Record<SettingScope, string> = {
  user: 'User',
  project: 'Project, shared',
  local: 'Project, only for you',
};

export function SettingsTab({ connection }: { connection: Connection }) {
  const [page, setPage] = useState<SettingsPage | null>(null);
  const [target, setTarget] = useState({ root: 0, project: 0 });
  const [wantedScope, setScope] = useState<SettingScope>('user');
  const send = (action: SettingsAction) => connection.send({ type: 'settings', ...target, ...action });

  useLayoutEffect(() => {
    connection.listenForSettings?.(setPage);
    send({ action: 'cancel' });
    // The files are not watched, and may have been edited while the user was elsewhere.
    const look = () => send({ action: 'show' });
    addEventListener('focus', look);
    return () => removeEventListener('focus', look);
  }, [connection, target]);

  const file = page?.files.find(({ scope }) => scope === wantedScope) ?? page?.files[0];
  if (!page || !file) return <Pending answer={null} />;
  const problems = page.files.flatMap(({ file: path, problem }) => (problem ? `${path}: ${problem}` : []));
  return (
    <div class="settings">
      <NoticeView
        notice={problems.length > 0 ? { title: 'Claude ignores a file', lines: problems } : null}
        tone="warning"
      />
      <section class="panel">
        <h2>New sessions</h2>
        <div class="filters">
          <Picker
            name="Claude folder"
            labels={page.roots}
            index={target.root}
            onPick={(root) => setTarget({ ...target, root })}
          />
          <Picker
            name="Project"
            labels={page.projects}
            index={target.project}
            onPick={(project) => setTarget({ ...target, project })}
          />
          <Picker
            name="Scope"
            labels={page.files.map(({ scope }) => SCOPES[scope])}
            index={page.files.indexOf(file)}
            onPick={(index) => {
              setScope(page.files[index]?.scope ?? 'user');
              send({ action: 'cancel' });
            }}
          />
          <span class="minor">{file.file}</span>
        </div>
        {page.settings.map((setting) => (
          <SettingRow
            key={setting.name + file.file}
            setting={setting}
            scope={file.scope}
            isPreviewing={page.preview !== null}
            send={send}
          />
        ))}
        <h2>Live fields, in the user scope</h2>
        {page.switches.map(({ name, label, about, on, trouble }) => (
          <div key={name} class="setting">
            <label for={name}>{label}</label>
            <input
              id={name}
              type="checkbox"
              role="switch"
              checked={on}
              onChange={() => send({ action: 'switch', name, on: !on })}
            />
            <span class="minor">{trouble ?? about}</span>
          </div>
        ))}
      </section>
      <NoticeView
        notice={page.problem ? { title: 'Nothing was changed', lines: [page.problem] } : null}
        tone="failure"
      />
      {page.preview && <Preview preview={page.preview} send={send} />}
      <p class="row" role="status">
        {page.undoable && !page.preview && (
          <>
            Done: {page.undoable}.
            <button class="control" onClick={() => send({ action: 'undo' })}>
              Undo
            </button>
          </>
        )}
      </p>
    </div>
  );
}

function Picker({
  name,
  labels,
  index,
  onPick,
}: {
  name: string;
  labels: string[];
  index: number;
  onPick: (index: number) => void;
}) {
  if (labels.length < 2) return null;
  return (
    <select
      class="control"
      aria-label={name}
      value={index}
      onChange={(event) => onPick(event.currentTarget.selectedIndex)}
    >
      {labels.map((label, place) => (
        <option key={place} value={place}>
          {label}
        </option>
      ))}
    </select>
  );
}

function Preview({
  preview,
  send,
}: {
  preview: NonNullable<SettingsPage['preview']>;
  send: (action: SettingsAction) => void;
}) {
  const heading = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => heading.current?.scrollIntoView({ block: 'nearest' }), [preview.diff]);
  return (
    <section class="panel preview">
      <div class="row" ref={heading}>
        <h2 class="text" aria-live="polite">
          {preview.title}?
        </h2>
        <button class="control primary" onClick={() => send({ action: 'apply' })}>
          Apply
        </button>
        <button class="control" onClick={() => send({ action: 'cancel' })}>
          Cancel
        </button>
      </div>
      {preview.script && (
        <details>
          <summary>Read the script</summary>
          <pre>{preview.script}</pre>
        </details>
      )}
      <pre>
        {preview.diff.split(/^/m).map((line, index) => (
          <span key={index} data-sign={line.charAt(0)}>
            {line}
          </span>
        ))}
      </pre>
    </section>
  );
}
