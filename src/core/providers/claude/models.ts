export interface Model {
  family: string;
  major: number;
  minor: number;
}

const CLOUD_PREFIX = /^(?:.*\/)?(?:[a-z-]+\.)?(?:anthropic\.)?(?=claude-)/;
const SUFFIXES = /(?:[-@]\d{8}|-latest|-v\d+(?::\d+)?)*(?:\[1m\])?$/;
const FAMILY_FIRST = /^claude-(?<family>[a-z]+)-(?<major>\d{1,2})(?:[-.](?<minor>\d{1,2}))?$/;
const VERSION_FIRST = /^claude-(?<major>\d{1,2})(?:[-.](?<minor>\d{1,2}))?-(?<family>[a-z]+)$/;

/** Reads an API, Bedrock or Vertex id. The whole id must fit, so that one version never passes for another. */
export function parseModel(id: string): Model | null {
  const bare = id.toLowerCase().replace(CLOUD_PREFIX, '').replace(SUFFIXES, '');
  const { family, major, minor } = (FAMILY_FIRST.exec(bare) ?? VERSION_FIRST.exec(bare))?.groups ?? {};
  return family ? { family, major: Number(major), minor: Number(minor ?? 0) } : null;
}

export function canonicalModel(id: string): string {
  const model = parseModel(id);
  return model ? `claude-${model.family}-${model.major}-${model.minor}` : id;
}

export function modelName(id: string): string {
  const model = parseModel(id);
  if (!model) return id;
  const { family, major, minor } = model;
  return `${family.charAt(0).toUpperCase()}${family.slice(1)} ${minor ? `${major}.${minor}` : major}`;
}
