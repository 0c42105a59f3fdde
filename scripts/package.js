// Writes the .vsix. A marketplace shows the README's pictures only from an address, which `repository` supplies.
import { createVSIX } from '@vscode/vsce';
import { readFileSync } from 'node:fs';

const { repository } = JSON.parse(readFileSync('package.json', 'utf8'));
await createVSIX({ dependencies: false, allowMissingRepository: true, rewriteRelativeLinks: Boolean(repository) });
