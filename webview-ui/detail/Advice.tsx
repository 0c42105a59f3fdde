import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { SECOND } from '../../src/format';
import type { AdviceView, FindingView, Level } from '../../src/protocol';
import { Icon } from '../Icon';
import { Meter } from '../Meter';
import { Section } from './Section';

export function Advice({ advice, onSend }: { advice: AdviceView; onSend?: (rule: string) => void }) {
  return (
    <Section title="Advisor" aside={advice.grade}>
      {advice.dimensions.map(({ label, score }) => (
        <div key={label} class="row minor score">
          <span>{label}</span>
          <Meter fraction={score / 100} tone={toneOf(score)} />
          <span class="percent" data-tone={toneOf(score)}>
            {score}
          </span>
        </div>
      ))}
      {advice.verdict && <p class="minor verdict">{advice.verdict}</p>}
      <ul>
        {advice.findings.map((finding) => (
          <Finding key={finding.rule} finding={finding} onSend={onSend} />
        ))}
      </ul>
    </Section>
  );
}

function toneOf(score: number): Level {
  return score < 35 ? 'critical' : score < 70 ? 'warning' : 'normal';
}

interface FindingProps {
  finding: FindingView;
  heading?: ComponentChildren;
  onSend?: (rule: string) => void;
}

export function Finding({ finding, heading, onSend }: FindingProps) {
  return (
    <li class="finding" data-rule={finding.rule}>
      <Icon name={finding.severity} />
      <div class="heading">
        <span class="unseen">{finding.severity}: </span>
        {heading ?? <strong>{finding.title}</strong>}
        <span title="Avoidable: what was paid, less what it would have cost">{finding.saving}</span>
      </div>
      <p class="minor">
        {finding.evidence} <CopyPrompt finding={finding} />{' '}
        {onSend && (
          <button class="link" title={finding.prompt} onClick={() => onSend(finding.rule)}>
            Send to session
          </button>
        )}
      </p>
    </li>
  );
}

export function CopyPrompt({ finding }: { finding: FindingView }) {
  const [outcome, setOutcome] = useState<string | null>(null);
  const tell = (words: string) => () => {
    setOutcome(words);
    setTimeout(() => setOutcome(null), 2 * SECOND);
  };
  const copy = () =>
    void navigator.clipboard.writeText(finding.prompt).then(tell('Copied'), tell('The browser refused'));
  return (
    <button class="link" title={finding.prompt} aria-live="polite" onClick={copy}>
      {outcome ?? 'Copy prompt'}
    </button>
  );
}
