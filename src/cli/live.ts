// The commands that print what the engine knows. They share a bundle of their own, so that `lookout usage` never has to load it.

export { adviseOn } from './advise';
export { doctor } from './doctor';
export { showLimits } from './limits';
export { searchSessions } from './search';
export { listSessions } from './sessions';
export { showSession } from './show';
export { watchSessions } from './watch';
