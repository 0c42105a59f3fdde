import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const ENTRY_POINTS = ['src/extension.ts', 'src/cli/main.ts', 'src/hooks/relay/main.ts'];
const PURE = ['src/core/{advisor,detail,fleet,model,usage,view}/**', 'src/format.ts'];
const noEnvironment = { object: 'process', property: 'env', message: 'Only entry points read the environment.' };

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'max-lines': ['error', 400] } },
  {
    files: ['test/**/*.ts', 'bench/**/*.ts'],
    extends: [ts.configs.recommended],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':not(AwaitExpression) > CallExpression > MemberExpression[object.name="fc"][property.name="assert"]',
          message: 'A property that is not awaited cannot fail its test.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.ts', 'webview-ui/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'Identifier[name=/^(inner|outer)HTML$/], JSXIdentifier[name="dangerouslySetInnerHTML"]',
          message: 'Transcript text is never HTML.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ENTRY_POINTS,
    rules: {
      'no-restricted-properties': ['error', noEnvironment],
      'no-restricted-imports': [
        'error',
        { name: 'node:os', importNames: ['homedir'], message: 'Only entry points find the home folder.' },
      ],
    },
  },
  {
    files: PURE,
    rules: {
      'no-restricted-globals': ['error', 'process', 'performance', 'setTimeout', 'setInterval'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Pure code is told the time.' },
      ],
    },
  },
);
