import type { Choice } from '../src/protocol';

interface SelectProps {
  name: string;
  all: string;
  choices: Choice[];
  value: string | null;
  onChange: (value: string | null) => void;
}

export function Select({ name, all, choices, value, onChange }: SelectProps) {
  // A filter that came back from an earlier visit must show, also when it now matches nothing.
  const isListed = value === null || choices.some((choice) => choice.value === value);
  const options = [
    { value: null, label: all },
    ...choices,
    ...(isListed ? [] : [{ value, label: value || 'Unknown folder' }]),
  ];
  return (
    <select
      class="control"
      aria-label={name}
      value={options.findIndex((option) => option.value === value)}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.value ?? null)}
    >
      {options.map(({ label }, index) => (
        <option key={index} value={index}>
          {label}
        </option>
      ))}
    </select>
  );
}
