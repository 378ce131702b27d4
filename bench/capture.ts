// Four-channel lines from a pty: the rate against other readers, peak memory, and how soon Stop is obeyed.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'
import { ReadlineParser, SerialPort } from 'serialport'
import { openCapture } from '../src/main/capture/files'
import { attach } from '../src/main/hosts/attach'
import { call } from '../src/shared/call'
import { interleaved, median, show } from './support/figures'

const ROOT = path.join(import.meta.dirname, '..')
const RATE_FRAMES = 2_000_000
const ROUNDS = 5
const LINE_BYTES = 28

const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
const home = path.join(folder, 'station')
const lineAt = (n: number): string =>
  [3 + (n % 9973) / 1e4, (n % 997) / 1e3, 1 + (n % 89) / 100, (n % 100_000) / 1e5]
    .map((value) => value.toFixed(4))
    .join()

function linesFile(frames: number): string {
  const file = path.join(folder, `${frames}.txt`)
  for (let from = 0; from < frames; from += 100_000) {
    appendFileSync(file, Array.from({ length: 100_000 }, (_, n) => `${lineAt(from + n)}\n`).join(''))
  }
  return file
}

async function withFeeder<T>(file: string, use: (port: string, next: () => Promise<string>) => Promise<T>): Promise<T> {
  const child = spawn(
    process.execPath,
    ['--import', 'tsx', path.join(import.meta.dirname, 'support/feeder.ts'), file],
    { detached: true },
  )
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const next = async (): Promise<string> => (await lines.next()).value
  return use(await next(), next).finally(() => process.kill(-child.pid))
}

/** An approved workspace whose one step captures so many frames, each judged against a limit on every channel. */
async function workspaceFor(port: string, frames: number, supply?: string): Promise<string> {
  const root = mkdtempSync(path.join(folder, 'workspace-'))
  const psu = supply ? `  psu: { profile: ./psu.yaml, serial: { path: ${supply} } }\n` : ''
  const limits = 'a: 3 V to 4 V, b: 0 V to 1 V, c: 1 V to 2 V, d: 0 V to 1 V'
  const files = {
    'bench.yaml': `version: 1\ndevices:\n${psu}  log: { profile: ./log.yaml, serial: { path: ${port} } }\n`,
    'log.yaml': `version: 1\nprotocol: stream\nsettle: 50 ms\nchannels: [${[...'abcd'].map((name) => `{ name: ${name}, unit: V }`)}]\noperations:\n  go: { class: write, send: GO }\nsafe: none\n`,
    'psu.yaml':
      'version: 1\nprotocol: lines\noperations:\n  "on": { class: actuate, send: "ON" }\n  "off": { class: actuate, send: "OFF" }\nsafe: [{ do: "off" }]\n',
    'REPORT.md': `## Validation\n\n\`\`\`bench\n${supply ? '- { do: psu.on }\n' : ''}- { do: log.go }\n- { capture: log, frames: ${frames}, expect: { ${limits} } }\n\`\`\`\n`,
  }
  mkdirSync(root, { recursive: true })
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(root, name), text)
  const owner = await attach(root, { resources: '', home, use: 'brief' })
  const { candidate } = await call(owner, 'gate.review', {})
  await call(owner, 'gate.approve', { candidate, operator: 'Benchmark', classes: ['read', 'write', 'actuate'] })
  await owner.close('closed')
  return root
}

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'
const startRun = (root: string) =>
  spawn(process.execPath, ['--import', PRINT_PEAK, path.join(ROOT, 'bin/benchgate.js'), 'run', root, '--json'], {
    env: { BENCHGATE_HOME: home },
  })

/** Times the real command from the capture's start until its file is closed and on disk. */
function benchgate(file: string, frames: number, checkValues = false): Promise<{ rate: number; peakMb: number }> {
  return withFeeder(file, async (port) => {
    const root = await workspaceFor(port, frames)
    const child = startRun(root)
    const [stdout, stderr] = await Promise.all(
      [child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join('')),
    )
    const { verdict, artifacts } = JSON.parse(stdout)
    const { captures, measurements } = JSON.parse(readFileSync(path.join(root, artifacts[1]), 'utf8')).steps[0]
      .attempts[0]
    if (verdict !== 'PASS' || captures[0].frames !== frames || captures[0].rejected)
      throw new Error(`Frames were lost: ${stdout}`)
    if (checkValues) await requireExact(path.join(root, captures[0].source))
    rmSync(root, { recursive: true })
    return {
      rate: frames / ((Date.parse(measurements[0].at) - Date.parse(captures[0].startedAt)) / 1000),
      peakMb: Number(stderr) / 1024,
    }
  })
}

async function requireExact(file: string): Promise<void> {
  const series = await openCapture(file)
  let n = 0
  for (const { count, columns } of await series.read(0, series.summary.length)) {
    for (let row = 0; row < count; row++, n++) {
      if (
        lineAt(n)
          .split(',')
          .some((text, channel) => Number(text) !== columns[channel][row])
      )
        throw new Error(`Frame ${n} differs.`)
    }
  }
}

function serialport(file: string, read: (port: SerialPort, done: () => void) => void): Promise<number> {
  return withFeeder(file, async (path) => {
    const port = new SerialPort({ path, baudRate: 9600 })
    await once(port, 'open')
    const startedMs = performance.now()
    port.write('GO\n')
    await new Promise<void>((resolve) => read(port, resolve))
    const rate = RATE_FRAMES / ((performance.now() - startedMs) / 1000)
    await new Promise((resolve) => port.close(resolve))
    return rate
  })
}

const file = linesFile(RATE_FRAMES)
const rates = await interleaved(ROUNDS, {
  readline: () =>
    serialport(file, (port, done) => {
      let frames = 0
      port
        .pipe(new ReadlineParser())
        .on('data', (line) => line.split(',').map(Number).length === 4 && ++frames === RATE_FRAMES && done())
    }),
  benchgate: async () => (await benchgate(file, RATE_FRAMES)).rate,
  chunks: () =>
    serialport(file, (port, done) => {
      let bytes = 0
      port.on('data', (chunk) => (bytes += chunk.length) === RATE_FRAMES * LINE_BYTES && done())
    }),
  cat: () =>
    withFeeder(file, async (port) => {
      execFileSync('stty', ['-F', port, 'raw', '-echo'])
      const startedMs = performance.now()
      writeFileSync(port, 'GO\n')
      await once(spawn('head', ['-c', String(RATE_FRAMES * LINE_BYTES), port], { stdio: 'ignore' }), 'exit')
      return RATE_FRAMES / ((performance.now() - startedMs) / 1000)
    }),
})
show('ReadlineParser, split and Number', rates.readline, 'frames/s')
show('Benchgate: parsed, judged and on disk', rates.benchgate, 'frames/s')
show('  against ReadlineParser', rates.benchgate / rates.readline, '', { atLeast: 2.5 })
show("serialport's bare chunks, against ReadlineParser", rates.chunks / rates.readline)
show('cat (as head -c), against ReadlineParser', rates.cat / rates.readline)

const long = linesFile(10_000_000)
const [small, large] = [await benchgate(long, 1_000_000, true), await benchgate(long, 10_000_000)]
show('peak memory at 1 million frames', small.peakMb, 'MB')
show('peak memory at 10 million frames', large.peakMb, 'MB')
show('  ratio', large.peakMb / small.peakMb, '', { atMost: 1.2 })

const stopsMs = []
for (let round = 0; round < ROUNDS; round++) {
  const stopMs = await withFeeder(long, (port) =>
    withFeeder(long, async (supply, nextArrival) => {
      const root = await workspaceFor(port, 10_000_000, supply)
      const child = startRun(root)
      await nextArrival()
      const client = await attach(root, { resources: '', home, use: 'halt' })
      await delay(1000)
      const pressedMs = performance.timeOrigin + performance.now()
      const [arrivedMs] = await Promise.all([
        nextArrival(),
        client.invoke('bench.stop', {}),
        once(child.stdout.resume(), 'close'),
      ])
      return Number(arrivedMs) - pressedMs
    }),
  )
  stopsMs.push(stopMs)
}
show('Stop to the first safe byte, mid-stream: median', median(stopsMs), 'ms')
show('  slowest', Math.max(...stopsMs), 'ms', { atMost: 50 })
rmSync(folder, { recursive: true })
