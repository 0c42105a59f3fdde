// What a host calls to change an agent's settings: plan, show the preview, apply, and offer to undo.

export { applyPlan } from './edit/apply';
export { writeOptions } from './edit/options';
export { savePastedLimits } from './edit/pastedLimits';
export { changesNothing, previewOf, type Plan } from './edit/plan';
export { planUndo } from './edit/undo';
export { targetsFor, type Target } from './install/agents';
export type { Feature, Scope } from './install/agentSetup';
export { planDisable, planEnable, refreshScripts, scriptOf, setupStatus, type FeatureStatus } from './install/features';
export type { SetupContext } from './install/scripts';
export { planSetting, readSettings, type Setting } from './install/settings';
export { shellFor } from './install/shells';
