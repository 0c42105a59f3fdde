import type { ComponentChildren } from 'preact';

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="part" aria-label={title}>
      <header class="row">
        <h2>{title}</h2>
        <span class="aside">{aside}</span>
      </header>
      {children}
    </section>
  );
}
