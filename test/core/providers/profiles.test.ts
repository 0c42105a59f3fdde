import assert from 'node:assert/strict';
import { providers } from '../../../src/core/providers';
import { profiles } from '../../../src/core/providers/profiles';

describe('the agents that a window knows', () => {
  it('are those that the engine reads', () => {
    const whereabouts = ({ id, name, homeFolder, rootVariable }) => ({ id, name, homeFolder, rootVariable });
    assert.deepEqual(profiles.map(whereabouts), providers.map(whereabouts));
  });
});
