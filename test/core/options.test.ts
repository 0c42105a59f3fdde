import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contributes } from '../../package.json';
import { THRESHOLDS } from '../../src/core/advisor/thresholds';
import { SHARED_OPTIONS, usualOption } from '../../src/core/config';
import { Conversation } from '../support/conversation';
import { useSandbox } from '../support/sandbox';

describe('the advisor’s options', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('start from the same values in the editor as in the engine', () => {
    const settings = Object.assign({}, ...[contributes.configuration].flat().map(({ properties }) => properties));
    for (const name of SHARED_OPTIONS) assert.equal(usualOption(name), settings[`lookout.${name}`].default, name);
  });

  it('come from config.json', () => {
    new Conversation(sandbox.session()).work(3).compact().work(3);
    const advisor = { plan: 'subscription', thresholds: { compactions: 1 } };
    writeFileSync(join(sandbox.folder('.lookout'), 'config.json'), JSON.stringify({ advisor }));
    const engine = sandbox.engine();
    const { session, advice } = engine.dossierOf(engine.read().sessions[0]);
    assert.deepEqual(
      advice.findings.map(({ rule }) => rule),
      ['repeated-compaction'],
    );
    assert.match(advice.findings[0].evidence, /1 time/);
    assert.equal(session.billing, 'subscription');
  });

  it('have a setting for each threshold, with the same default and range', () => {
    const prefix = 'lookout.advisor.thresholds.';
    const properties = Object.assign({}, ...[contributes.configuration].flat().map((section) => section.properties));
    const declared = Object.entries(properties)
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, setting]) => [
        name.slice(prefix.length),
        { usual: setting.default, least: setting.minimum, most: setting.maximum },
      ]);
    assert.deepEqual(Object.fromEntries(declared), THRESHOLDS);
  });
});
