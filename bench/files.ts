// `benchgate import` of a scope's 500 MB export, against the CSV library parsing the same file and doing nothing with it.
import { createWriteStream } from 'node:fs'
import { mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { show } from './support/figures'

const MEGABYTES = Number(process.env.BENCH_FILE_MB ?? 500)
const ROWS_A_WRITE = 10_000
const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** Makes a process report what it used as it ends. */
const REPORT = `process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`
const LIBRARY = `
  let rows = 0
  require('papaparse').parse(require('node:fs').createReadStream(process.argv[1], 'utf8'), {
    delimiter: ',',
    fastMode: process.argv[2] ? false : undefined,
    chunk: ({ data }) => (rows += data.length),
    complete: () => console.log(JSON.stringify({ rows })),
  })`

let written = 0
function* scopeExport(): Generator<string> {
  yield 'Model,MSO58\r\nHorizontal Units,s\r\nVertical Units,V,A\r\nTIME,CH1,CH2\r\n'
  const levels = Array.from(
    { length: 997 },
    (_, at) => `${(3.3 + Math.sin(at) / 10).toExponential(5)},${(at / 1e4).toFixed(4)}`,
  )
  for (let bytes = 0; bytes < MEGABYTES * 1e6;) {
    let text = ''
    for (let row = 0; row < ROWS_A_WRITE; row++, written++)
      text += `${(written * 4e-9).toExponential(8)},${levels[written % levels.length]}\r\n`
    bytes += text.length
    yield text
  }
}

async function measure(
  args: string[],
  home: string,
): Promise<{ rows: number; seconds: number; cpuS: number; peakMb: number }> {
  const preload = `data:text/javascript,${encodeURIComponent(REPORT)}`
  const { stdout, stderr, durationMs } = await execa(process.execPath, ['--import', preload, ...args], {
    cwd: ROOT,
    env: { BENCHGATE_HOME: home },
  })
  const used = JSON.parse(stderr.split('\n').at(-1) ?? '') as NodeJS.ResourceUsage
  return {
    rows: (JSON.parse(stdout) as { rows: number }).rows,
    seconds: durationMs / 1000,
    cpuS: (used.userCPUTime + used.systemCPUTime) / 1e6,
    peakMb: (used.maxRSS * 1024) / 1e6,
  }
}

const folder = await mkdtemp(path.join(os.tmpdir(), 'benchgate-files-'))
try {
  const [file, root, home] = ['scope.csv', 'workspace', 'home'].map((name) => path.join(folder, name)) as [
    string,
    string,
    string,
  ]
  await mkdir(root)
  await writeFile(path.join(root, 'STATE.md'), '# State\n')
  await pipeline(scopeExport(), createWriteStream(file, { flush: true }))
  const megabytes = (await stat(file)).size / 1e6
  const library = await measure(['--eval', LIBRARY, file], home)
  const tuned = await measure(['--eval', LIBRARY, file, 'tuned'], home)
  const imported = await measure([path.join(ROOT, 'bin', 'benchgate.js'), 'import', file, root, '--json'], home)
  if (imported.rows !== written || library.rows < written) throw new Error('Rows were left out.')
  show('rows', written)
  show('Papa Parse alone', megabytes / library.seconds, 'MB/s')
  show(`import of ${MEGABYTES} MB: read, copied, hashed and signed`, megabytes / imported.seconds, 'MB/s')
  show('  against Papa Parse', library.seconds / imported.seconds, '×', { atLeast: 0.5 })
  show('  the same by processor time', library.cpuS / imported.cpuS, '×')
  show('  against Papa Parse with the setting that we use', tuned.seconds / imported.seconds, '×')
  show('  peak memory', imported.peakMb, 'MB', { atMost: 300 })
} finally {
  await rm(folder, { recursive: true, force: true })
}
