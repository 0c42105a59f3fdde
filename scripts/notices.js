// The licence of each package whose code or data is shipped, worked out from what the bundler read.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const PACKAGE = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
/** How a package's own bundler marks the code that it took from another. */
const EMBEDDED = /^\/\/#region .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm;
/** Of an `*.inline.ts`, only the data that it drew from these is bundled. */
const IMPORTED = / from '([^.'][^']*)'/g;

const read = (path) => readFileSync(path, 'utf8');
const manifestOf = (folder) => JSON.parse(read(`${folder}/package.json`));

function packagesIn(input) {
  const own = PACKAGE.exec(input)?.[0];
  if (!own && !input.endsWith('.inline.ts')) return [];
  const others = [...read(input).matchAll(own ? EMBEDDED : IMPORTED)].map(([, name]) => `node_modules/${name}`);
  const missing = others.find((folder) => !existsSync(folder));
  if (missing) throw new Error(`${input} holds code from ${missing}. Add that to devDependencies, for its licence.`);
  return own ? [own, ...others] : others;
}

/** A copied package's dependencies are compiled into it. */
function withDependencies(folder) {
  const nearest = (name) => [`${folder}/node_modules/${name}`, `node_modules/${name}`].find(existsSync);
  return [folder, ...Object.keys(manifestOf(folder).dependencies ?? {}).map(nearest)];
}

function licenceOf(folder) {
  const files = readdirSync(folder).filter((name) => /^(licen[sc]e|notice)/i.test(name));
  if (files.length > 0) return files.map((name) => read(`${folder}/${name}`).trim()).join('\n\n');
  // A few name their holders only in the README or the code.
  const sources = readdirSync(folder, { recursive: true }).filter((name) => /\.(md|m?js)$/.test(name));
  const texts = sources.map((name) => read(`${folder}/${name}`));
  const holders = new Set(texts.flatMap((text) => text.match(/Copyright \(c\) [^\r\n*]+/g) ?? []));
  if (manifestOf(folder).license !== 'MIT' || holders.size === 0) throw new Error(`${folder} has no licence text.`);
  return read('LICENSE')
    .replace(/^Copyright .*/m, () => [...holders].join('\n'))
    .trim();
}

/** `copied` are the folders of packages that are shipped as files. */
export function writeNotices(builds, copied) {
  const inputs = [...new Set(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)))];
  const folders = new Set([...inputs.flatMap(packagesIn), ...copied.flatMap(withDependencies)]);
  const notices = [...folders].map((folder) => {
    const { name, license } = manifestOf(folder);
    return `${name} (${license})\nhttps://www.npmjs.com/package/${name}\n\n${licenceOf(folder)}\n`;
  });
  const parts = ['Lookout includes code or data from these packages.\n', ...new Set(notices.sort())];
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', parts.join(`\n${'-'.repeat(80)}\n\n`));
}
