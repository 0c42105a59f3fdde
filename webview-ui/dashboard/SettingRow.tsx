import { useLayoutEffect, useState } from 'preact/hooks';
import type { SettingsAction, SettingScope, SettingsPage } from '../../src/protocol';

interface RowProps {
  setting: SettingsPage['settings'][number];
  scope: SettingScope;
  isPreviewing: boolean;
  send: (action: SettingsAction) => void;
}

const UNSET = 'Not set here';

export function SettingRow({ setting: { name, label, kind, scopes, inEffect }, scope, isPreviewing, send }: RowProps) {
  const own = scopes.find((candidate) => candidate.scope === scope);
  const saved = String(own?.value ?? '');
  const [draft, setDraft] = useState(saved);
  useLayoutEffect(() => {
    if (!isPreviewing) setDraft(saved);
  }, [saved, isPreviewing]);
  const propose = (value: string) => {
    setDraft(value);
    send({ action: 'set', name, value: value.trim(), scope });
  };
  const options = own?.choices.map((choice) => (
    <option key={choice} value={choice}>
      {choice}
    </option>
  ));
  return (
    <div class="setting">
      <label for={name}>{label}</label>
      {kind === 'choice' ? (
        <select id={name} class="control" value={draft} onChange={(event) => propose(event.currentTarget.value)}>
          <option value="">{UNSET}</option>
          {options}
        </select>
      ) : (
        <>
          <input
            id={name}
            class="control"
            list={`${name}-choices`}
            placeholder={UNSET}
            value={draft}
            onInput={(event) => setDraft(event.currentTarget.value)}
            onChange={(event) => propose(event.currentTarget.value)}
          />
          <datalist id={`${name}-choices`}>{options}</datalist>
        </>
      )}
      <span class="minor">{inEffect}</span>
    </div>
  );
}
