// The extension's set-up code. It is a bundle of its own, loaded on first use, so that activation does not pay for it.

export { writeOptions } from '../hooks/setup';
export { switchFeature } from './setup/features';
export { keepScriptsCurrent, offerWrapper, tellOfLostWrapper } from './setup/notices';
export { pasteLimits } from './setup/pasteLimits';
export { SettingsEditor } from './setup/settingsEditor';
