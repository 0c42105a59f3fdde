import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePayloadName, payloadFolders } from '../../src/core/io/payloadFiles';

const session = (id) => ({
  session_id: id,
  transcript_path: `/home/dev/.claude/projects/-home-dev-shop/${id}.jsonl`,
  cwd: '/home/dev/shop',
});

/** What Claude Code 2.1 gives a status line, in its own order. */
export const statusPayload = (id, fields = {}) => ({
  ...session(id),
  effort: { level: 'medium' },
  session_name: 'Fix the cart total',
  model: { id: 'claude-opus-5-6', display_name: 'Opus 5.6' },
  workspace: { current_dir: '/home/dev/shop', project_dir: '/home/dev/shop', added_dirs: [] },
  version: '2.1.358',
  cost: { total_cost_usd: 0.0312, total_duration_ms: 2285, total_api_duration_ms: 47, total_lines_added: 0 },
  context_window: {
    total_input_tokens: 124_306,
    total_output_tokens: 53,
    context_window_size: 1_000_000,
    current_usage: { input_tokens: 6, cache_creation_input_tokens: 1300, cache_read_input_tokens: 123_000 },
    used_percentage: 31,
    remaining_percentage: 69,
  },
  prompt_cache: { warm: true, ttl: '1h', expires_at: 1_798_915_585, requests: 4, misses: 0 },
  rate_limits: {
    five_hour: { used_percentage: 68.5, resets_at: 1_798_918_950 },
    seven_day: { used_percentage: 49.00000000000001, resets_at: 1_799_170_950 },
  },
  ...fields,
});

export const hookPayload = (id, event, fields = { tool_name: 'Bash', tool_input: { command: 'npm test' } }) => ({
  ...session(id),
  permission_mode: 'default',
  hook_event_name: event,
  ...fields,
});

/** What the scripts have saved in Lookout's home; `kind` is `status` or `hooks`. */
export function savedPayloads(home, kind) {
  const folder = payloadFolders(home)[kind];
  return (existsSync(folder) ? readdirSync(folder) : []).filter(parsePayloadName).map((name) => {
    const path = join(folder, name);
    return { ...parsePayloadName(name), path, ...JSON.parse(readFileSync(path, 'utf8')) };
  });
}
