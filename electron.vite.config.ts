import { svelte } from '@sveltejs/vite-plugin-svelte'
import { defineConfig } from 'electron-vite'
import { pack, PACKED_OUTPUT } from './scripts/pack'

/** Every command, or each turn of an agent, loads these. As hundreds of separate files, they would be most of its time. */
const BUNDLED = [
  'markdown-it',
  'proper-lockfile',
  'write-file-atomic',
  'cross-spawn',
  'pidtree',
  'read-cmd-shim',
  'zod',
  'yaml',
  'commander',
  'diff',
  'chokidar',
  'p-queue',
  'crc',
  'picomatch',
  'csv-stringify',
  'which',
  'ipaddr.js',
  'smol-toml',
  'big.js',
  'env-paths',
  'github-slugger',
  'jsep',
  'luxon',
  'untildify',
  'fastest-levenshtein',
  'strip-json-comments',
  'd3-array',
  'd3-scale',
  '@rgrove/parse-xml',
  'papaparse',
  'sirv',
  'electron-store',
  '@modelcontextprotocol/sdk',
]

export default defineConfig({
  main: {
    plugins: [pack()],
    build: {
      // The CLI runs in plain Node, so the whole of main is held to the oldest supported version.
      target: 'node20',
      externalizeDeps: { exclude: BUNDLED },
      rollupOptions: {
        output: PACKED_OUTPUT,
        preserveEntrySignatures: 'allow-extension',
        input: {
          electron: 'src/main/hosts/electron/main.ts',
          cli: 'src/main/hosts/cli/main.ts',
          guardian: 'src/main/hosts/guardian/main.ts',
          webhook: 'src/main/hosts/webhook.ts',
          parser: 'src/main/hosts/parser.ts',
          worker: 'src/main/hosts/worker.ts',
        },
      },
    },
  },
  preload: {
    // A sandboxed preload cannot be an ES module.
    build: { rollupOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } },
  },
  renderer: {
    plugins: [svelte()],
    // Fonts stay files, since the content security policy allows no inline ones.
    build: {
      target: 'chrome114',
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2000,
      minify: true,
      rollupOptions: { input: ['src/renderer/index.html', 'src/renderer/watch.html'] },
    },
  },
})
