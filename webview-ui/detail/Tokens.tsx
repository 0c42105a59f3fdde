import type { DetailView, FigureRow } from '../../src/protocol';
import { Section } from './Section';

export function Tokens({ detail }: { detail: DetailView }) {
  return (
    <Section title="Tokens" aside={detail.reuse}>
      <Figures by="Type" rows={detail.byType} />
      {detail.saved && <p class="minor">{detail.saved}</p>}
      <Figures by="Model" rows={detail.byModel} />
    </Section>
  );
}

function Figures({ by, rows }: { by: string; rows: FigureRow[] }) {
  if (rows.length === 0) return null;
  return (
    <table class="amounts" aria-label={`Tokens and cost by ${by.toLowerCase()}`}>
      <tbody>
        {rows.map(([label, tokens, cost]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            <td class="minor">{tokens}</td>
            <td>{cost}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
