import { MINUTE, SECOND } from '../../../format';
import type { ScriptedSession } from './scripted';

const FIRST_PROMPT = 20_000;
const GROWTH = 4000;
const PACE = 35 * SECOND;
const BREAK = 74 * MINUTE;
const STEPS_IN_A_TURN = 7;
const FILES = ['index', 'session', 'refresh', 'routes', 'schema', 'client', 'errors'];

/** Something for the advisor to find. */
export type Waste = 'break' | 'rereads' | 'log' | 'compactions';

interface Work {
  title: string;
  folder: string;
  endsAgo: number;
  /** The context's size at the end. */
  size: number;
  waste: Waste | undefined;
}

/** Writes the invented turns that brought a demo session to where it is. */
export function playWork(session: ScriptedSession, { title, folder, endsAgo, size, waste }: Work): ScriptedSession {
  const stretch = Math.ceil((size - FIRST_PROMPT) / GROWTH);
  const steps = waste === 'compactions' ? 3 * stretch : stretch;
  const mishapAt = Math.floor(steps * 0.6);
  let [cached, fresh] = [0, FIRST_PROMPT];
  session.ago = endsAgo + steps * PACE + (waste === 'break' ? BREAK : 0);
  for (let step = 0; step < steps; step++) {
    if (waste === 'break' && step === mishapAt) {
      session.ago -= BREAK;
      [cached, fresh] = [0, cached + fresh];
    }
    if (step > 0 && step % stretch === 0) {
      session.compact('manual', cached, FIRST_PROMPT);
      [cached, fresh] = [0, FIRST_PROMPT];
    }
    if (step % STEPS_IN_A_TURN === 0) session.prompt(step === 0 ? title : 'Go on');
    const isLog = waste === 'log' && step === Math.floor(steps / 4);
    const isReread = waste === 'rereads' && step % 9 === 0;
    const file_path = `${folder}/${isReread ? 'config' : (FILES[step % FILES.length] ?? '')}.ts`;
    const tokens = { cacheRead: cached, cacheWrite1h: fresh, output: isReread ? 500 : 500 + ((step * 331) % 900) };
    const growth = isLog ? 40_000 : GROWTH;
    const content = (isReread ? '' : String(step)).padEnd(4 * (growth - tokens.output), '.');
    const call =
      isLog || (step % 4 === 3 && !isReread)
        ? session.call('Bash', { command: isLog ? 'cat server.log' : 'npm test' }, tokens)
        : step % 4 === 2 && !isReread
          ? session.call('Edit', { file_path, old_string: 'a\nb', new_string: 'c\n'.repeat(3 + (step % 11)) }, tokens)
          : session.call('Read', { file_path }, tokens);
    session.result(call, {}, { content }).ago -= PACE;
    [cached, fresh] = [cached + fresh, growth];
  }
  return session;
}
