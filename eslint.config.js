import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import svelte from 'eslint-plugin-svelte'
import globals from 'globals'
import ts from 'typescript-eslint'

/** The folders of src/main. Each imports only from those before it. */
const LAYERS = [
  'system',
  'station',
  'workspace',
  'ledger',
  'devices',
  'simulators',
  'capture',
  'bench',
  'procedure',
  'evidence',
  'loop',
  'app',
  'hosts',
]

const ELECTRON = { regex: '^electron(-store)?$', message: 'Only hosts/electron imports Electron.' }
const TRANSPORTS = { regex: '/transports/(?!link$)|/reach$', message: 'Only the broker reaches a transport.' }
const NATIVE = '^(serialport|@serialport\\u002F.*|usb|node-hid)$'
const NATIVE_MESSAGE = 'Only devices/transports imports a device library, and lazily.'

function imports(files, patterns) {
  const native = { regex: NATIVE, message: NATIVE_MESSAGE, allowTypeImports: true }
  return {
    files,
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [native, ...patterns] }] },
  }
}

function laterThan(layer) {
  const later = LAYERS.slice(LAYERS.indexOf(layer) + 1)
  const message = `${layer} imports only from the folders before it in docs/architecture.md.`
  return later.length ? [{ regex: `^(\\.\\./)+(${later.join('|')})/`, message }] : []
}

export default defineConfig(
  { ignores: ['out', 'dist', '.cache', 'test-results', 'test/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  { languageOptions: { globals: globals.node } },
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
    ignores: ['src/main/devices/transports/**'],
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
  LAYERS.map((layer) => imports([`src/main/${layer}/**`], [ELECTRON, TRANSPORTS, ...laterThan(layer)])),
  imports(
    ['src/main/devices/{broker,reach}.ts', 'src/main/devices/transports/**'],
    [ELECTRON, ...laterThan('devices')],
  ),
  imports(['src/main/hosts/electron/**'], [TRANSPORTS]),
)
