import type { Notice } from '../src/protocol';

export function NoticeView({
  notice,
  tone,
}: {
  notice: Notice | null | undefined;
  tone: 'quiet' | 'warning' | 'failure';
}) {
  if (!notice) return null;
  return (
    <div class={`notice ${tone}`} role={tone === 'quiet' ? undefined : 'alert'}>
      <strong>{notice.title}</strong>
      {notice.lines.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}
