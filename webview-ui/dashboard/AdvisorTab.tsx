import { counted } from '../../src/format';
import type { Dashboard, FindingGroup } from '../../src/protocol';
import { Finding } from '../detail/Advice';
import { NoticeView } from '../NoticeView';
import type { Go } from './place';

const NOTHING = { title: 'Nothing to change', lines: ['The advisor found no waste in these sessions.'] };

export function AdvisorTab({ data: { kinds, unreviewed }, go }: { data: Dashboard; go: Go }) {
  return (
    <div class="kinds">
      {unreviewed > 0 && <p class="minor">{counted(unreviewed, 'session')} still to read…</p>}
      <NoticeView notice={unreviewed === 0 && kinds.length === 0 ? NOTHING : null} tone="quiet" />
      {kinds.map((kind) => (
        <Kind key={kind.rule} kind={kind} go={go} />
      ))}
    </div>
  );
}

function Kind({ kind, go }: { kind: FindingGroup; go: Go }) {
  const { title, findings, sessionCount, saving } = kind;
  return (
    <section class="panel" aria-label={title}>
      <header class="row">
        <h2>{title}</h2>
        <span class="minor text">
          in {counted(sessionCount, 'session')}
          {findings.length < sessionCount && `, of which these ${findings.length} matter most`}
        </span>
        <strong>{saving}</strong>
      </header>
      <ul>
        {findings.map((finding) => (
          <Finding
            key={finding.sessionId}
            finding={finding}
            heading={
              <button class="text" onClick={() => go({ session: finding.sessionId })}>
                {finding.sessionTitle}
              </button>
            }
          />
        ))}
      </ul>
    </section>
  );
}
