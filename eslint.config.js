import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import svelte from 'eslint-plugin-svelte'
import globals from 'globals'
import ts from 'typescript-eslint'

/** The folders of src/main. Each imports only from those before it. */
const LAYERS = [
  'system',
  'station',
  'gate',
  'ledger',
  'instruments',
  'simulators',
  'capture',
  'bench',
  'workspace',
  'procedure',
  'evidence',
  'loop',
  'milestones',
  'onboarding',
  'app',
  'hosts',
]

/** The folders of src/main/app, under the same rule. */
const FEATURES = [
  'core',
  'status',
  'evidence',
  'approval',
  'leases',
  'runs',
  'live',
  'agent',
  'loop',
  'notify',
  'operator',
]

const ELECTRON = { regex: '^electron(-store)?$', message: 'Only hosts/electron imports Electron.' }
const TRANSPORTS = {
  regex: '/transports(/(?!link$)|$)|/instruments/session$',
  message: 'Only the broker reaches a transport. To list devices, use instruments/discovery.',
}
const TOKEN = { regex: '/gate/token$', message: 'Only the gate makes a permit.' }
const PURE = { regex: '^(?!\\./|\\.\\./\\.\\./shared/)', message: 'The gate is pure: it imports only from src/shared.' }
const NATIVE = '^(serialport|@serialport\\u002F.*|usb|node-hid)$'
const NATIVE_MESSAGE = 'Only instruments/transports imports a device library, and lazily.'

function imports(files, patterns) {
  const native = { regex: NATIVE, message: NATIVE_MESSAGE, allowTypeImports: true }
  return {
    files,
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [native, ...patterns] }] },
  }
}

function laterThan(folder, order = LAYERS, up = '(\\.\\./)+') {
  const later = order.slice(order.indexOf(folder) + 1)
  const message = `${folder} imports only from the folders before it in docs/architecture.md.`
  return later.length ? [{ regex: `^${up}(${later.join('|')})/`, message }] : []
}

export default defineConfig(
  { ignores: ['out', 'dist', '.cache', 'test-results', 'test/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['bin/**'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['src/renderer/**', 'test/e2e/**'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ['src/**'],
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['src/{main,shared,preload}/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['src/**'],
    ignores: ['src/main/instruments/transports/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: `ImportExpression[source.value=/${NATIVE}/]`, message: NATIVE_MESSAGE },
      ],
    },
  },
  imports(
    ['src/shared/**', 'src/renderer/**'],
    [ELECTRON, { regex: '/main/|^node:', message: 'This code also runs in the page.' }],
  ),
  LAYERS.map((layer) => imports([`src/main/${layer}/**`], [ELECTRON, TRANSPORTS, TOKEN, ...laterThan(layer)])),
  FEATURES.map((feature) =>
    imports(
      [`src/main/app/${feature}/**`],
      [ELECTRON, TRANSPORTS, TOKEN, ...laterThan('app'), ...laterThan(feature, FEATURES, '\\.\\./')],
    ),
  ),
  imports(['src/main/gate/**'], [PURE]),
  {
    files: ['src/main/gate/**'],
    rules: {
      'no-restricted-globals': ['error', 'process', 'performance', 'setTimeout', 'setInterval', 'fetch', 'Promise'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  imports(
    ['src/main/instruments/{discovery,session}.ts', 'src/main/instruments/transports/**'],
    [ELECTRON, TOKEN, ...laterThan('instruments')],
  ),
  imports(['src/main/bench/{broker,links,open-close,wiring}.ts'], [ELECTRON, TOKEN, ...laterThan('bench')]),
  imports(['src/main/hosts/electron/**'], [TRANSPORTS, TOKEN]),
  {
    files: ['src/main/{gate,bench,app}/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts'] })],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
)
