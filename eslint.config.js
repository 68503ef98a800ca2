import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// Imports point down this list, and never sideways.
const PARTS = ['coordinator', 'agent', 'gateway', 'indexer', 'shield', 'graph-server'];
const LAYERS = [
  ['cli'],
  PARTS,
  ['engines'],
  ['store'],
  ['search'],
  ['gremlin'],
  ['client'],
  ['runtime'],
  ['contract'],
];
const BROWSER_SAFE = ['client', 'contract'];
// The contract takes in what each engine declares, so these lie outside the layers.
const DESCRIBING = '(list|descriptor|snippets)\\.ts$';
const IN_DESCRIPTORS = 'descriptor dialect json-format snippets alert contract form routes'.split(
  ' ',
);
const TESTS = ['**/*.test.{ts,tsx}', 'e2e/**', 'bench/**'];

const forbid = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const above = LAYERS.slice(0, depth + 1)
      .flat()
      .filter((other) => other !== folder);
    const patterns = [];
    if (above.length)
      patterns.push({
        regex: `^(\\.\\./)+(?!engines/${DESCRIBING})(${above.join('|')})/`,
        message: `server/${folder} may import only from the layers below it.`,
      });
    if (PARTS.includes(folder))
      patterns.push({
        regex: '/engines/[^/]+/',
        message: 'Only server/cli may import a concrete engine.',
      });
    if (BROWSER_SAFE.includes(folder))
      patterns.push({ regex: '^(node:|ws$)', message: `server/${folder} must run in a browser.` });
    return { files: [`server/${folder}/**`], ignores: TESTS, rules: forbid(...patterns) };
  }),
);

export default defineConfig(
  globalIgnores([
    'dist',
    'out',
    '.next',
    'next-env.d.ts',
    'server/store/generated',
    '.graphwarden',
    'test-results',
  ]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.{ts,tsx}'], extends: [ts.configs.recommended] },
  {
    files: ['{server,app,components}/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: TESTS, rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  ...layerRules,
  // An engine's own handlers and commands plug into the coordinator and the command line, and may import them.
  {
    files: ['server/engines/roles.ts', 'server/engines/*/*/{handlers,rules,command}.ts'],
    rules: forbid({
      regex: `/(${PARTS.filter((part) => part !== 'coordinator').join('|')})/`,
      message: 'An engine plugs into no other part.',
    }),
  },
  {
    files: [
      'server/engines/{list,descriptor,snippets}.ts',
      `server/engines/*/**/{${IN_DESCRIPTORS.join()}}.ts`,
    ],
    rules: forbid({
      regex: `^(?!zod$|(\\.\\./)+contract/|[./\\w]+/(${IN_DESCRIPTORS.join('|')})\\.ts$)`,
      message: 'A descriptor must run in a browser: it imports only zod and server/contract.',
    }),
  },
  {
    files: ['{app,components}/**'],
    extends: [reactHooks.configs.flat.recommended],
    rules: forbid({
      regex: `/server/(?!contract/|client/|engines/${DESCRIBING})`,
      message: 'The dashboard imports only server/contract, server/client and the list of engines.',
    }),
  },
);
