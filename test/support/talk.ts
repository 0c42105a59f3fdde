import { HOUR } from '../../src/format';

/** A blue square of 32 by 32. */
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAACAAAAAgAQMAAABJtOi3AAAAA1BMVEU8j93OcgvDAAAADElEQVR4nGNgGNwAAACgAAGwBmIYAAAAAElFTkSuQmCC';

export const HOSTILE = [
  '<img src=x onerror="document.title=1"> <script>document.title=2</script>',
  '[run](command:workbench.action.quit) [js](javascript:alert(1)) <command:workbench.action.quit>',
  '![pixel](http://127.0.0.1:9/pixel.png) [docs](https://example.com/docs)',
].join('\n\n');

/** A conversation with one of everything. */
export function writeTalk(session) {
  session.ago = HOUR;
  session.title('Round the cart total').prompt([
    { type: 'text', text: 'The "total" is off by a cent in the cart.\nSee the screenshot.' },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } },
  ]);
  session.result(
    session.call('Bash', { command: 'npm test -- cart', description: 'Run the cart tests' }),
    {},
    { content: `${'✓ adds an item\n'.repeat(60)}✗ rounds half a cent: expected 10.01`, is_error: true },
  );
  session.result(
    session.call('Edit', {
      file_path: '/work/shop/src/cart.ts',
      old_string: 'function total(items) {\n  return sum(items);\n}',
      new_string: 'function total(items) {\n  return roundToCents(sum(items));\n}',
    }),
  );
  session.spawn('Check other callers').answer('Only the **invoice printer** calls it too.');
  session.answer(
    [
      '## What was wrong',
      'The **running total** in `cart.ts` was never rounded. Two things changed:',
      '- totals are rounded once, at the end\n- the [rounding rule](https://example.com/rule) is half up',
      '| Case | Before | After |\n|---|--:|--:|\n| Three items | 10.005 | 10.01 |\n| Empty | 0 | 0.00 |',
      '```ts\nconst cents = Math.round(total * 100);\n```',
    ].join('\n\n'),
    { output: 1000, cacheRead: 100_000 },
  );
  session.ago = HOUR / 2;
  session.compact('manual', 120_000, 9000);
  session.entry({ type: 'user', isCompactSummary: true, message: { content: 'The total is now rounded.' } });
  session.prompt('Größe und 合計 bitte prüfen').answer('Alles in Ordnung.');
  session.ago = 0;
  return session;
}
