// In "code mode" the model calls its tools from JavaScript. What a script ran is logged only once each call has ended.

const CALL = /\btools\.([\w$]+)\(\s*/g;
const TOKEN =
  /\s*(?:("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\[^]|\$(?!\{))*`)|([\w$.+-]+)(\s*:)?|([{}[\],:]))/y;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };
const LONGEST_SCRIPT = 2 ** 20;
const MOST_CALLS = 50;

/** The calls that a script spells out, each with its first argument if that is a plain literal. Nothing is run. */
export function callsInScript(whole: string): { name: string; input: unknown }[] {
  const script = whole.slice(0, LONGEST_SCRIPT);
  const calls: { name: string; input: unknown }[] = [];
  const finder = new RegExp(CALL);
  for (let found; calls.length < MOST_CALLS && (found = finder.exec(script));) {
    const start = finder.lastIndex;
    // A patch is often put in a variable first.
    const variable = /^[a-z_]\w*(?=\s*\))/i.exec(script.slice(start, start + 100))?.[0];
    const declared = variable && new RegExp(String.raw`\b(?:const|let|var) ${variable}\s*=`).exec(script);
    const literal = literalAt(script, declared ? declared.index + declared[0].length : start);
    calls.push({ name: found[1] ?? '', input: literal?.value });
    // What looks like a call inside an argument is only text.
    if (literal && !declared) finder.lastIndex = literal.end;
  }
  return calls;
}

function literalAt(script: string, start: number): { value: unknown; end: number } | null {
  const tokens = new RegExp(TOKEN);
  const json: string[] = [];
  let depth = 0;
  tokens.lastIndex = start;
  try {
    do {
      const [token, text, word, colon, sign = ''] = tokens.exec(script) ?? [];
      if (token === undefined) return null;
      const closes = sign === '}' || sign === ']';
      depth += closes ? -1 : Number(sign === '{' || sign === '[');
      if (closes && json.at(-1) === ',') json.pop();
      if (text) json.push(JSON.stringify(unescaped(text.slice(1, -1))));
      else json.push(word && colon ? `"${word}":` : (word ?? sign));
    } while (depth > 0);
    return { value: JSON.parse(json.join('')), end: tokens.lastIndex };
  } catch {
    return null;
  }
}

function unescaped(text: string): string {
  return text.replace(/\\(u[\da-f]{4}|[^])/gi, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}
