// Four-channel lines from a pty: the rate against other readers, and peak memory.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { ReadlineParser, SerialPort } from 'serialport'
import { openCapture } from '../src/main/capture/files'
import { interleaved, show } from './support/figures'
import { lineAt, linesFile, runCapture, withFeeder, workspaceFor } from './support/stream'

const RATE_FRAMES = Number(process.env.BENCH_FRAMES ?? 2_000_000)
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5)
const LINE_BYTES = 28

function benchgate(file: string, frames: number, checkValues = false): Promise<{ rate: number; peakMb: number }> {
  return withFeeder([file], async (port) => {
    const root = await workspaceFor(port, frames)
    const taken = await runCapture(root, frames)
    if (checkValues) await requireExact(taken.file)
    rmSync(root, { recursive: true })
    return taken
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
  return withFeeder([file], async (path) => {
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
    withFeeder([file], async (port) => {
      execFileSync('stty', ['-F', port, 'raw', '-echo'])
      const startedMs = performance.now()
      writeFileSync(port, 'GO\n')
      await once(spawn('head', ['-c', String(RATE_FRAMES * LINE_BYTES), port], { stdio: 'ignore' }), 'exit')
      return RATE_FRAMES / ((performance.now() - startedMs) / 1000)
    }),
})
show('ReadlineParser, split and Number', rates.readline, 'frames/s')
show('Benchgate: parsed, judged and on disk', rates.benchgate, 'frames/s')
show('  against ReadlineParser', rates.benchgate / rates.readline, '', { atLeast: 3.5 })
show('  against cat', rates.benchgate / rates.cat, '', { atLeast: 0.5 })
show("serialport's bare chunks, against ReadlineParser", rates.chunks / rates.readline)
show('cat (as head -c), against ReadlineParser', rates.cat / rates.readline)

const [few, many] = [RATE_FRAMES / 2, RATE_FRAMES * 5]
const long = linesFile(many)
const [small, large] = [await benchgate(long, few), await benchgate(long, many, true)]
show(`peak memory at ${few / 1e6} million frames`, small.peakMb, 'MB')
show(`peak memory at ${many / 1e6} million frames`, large.peakMb, 'MB')
show('  ratio', large.peakMb / small.peakMb, '', { atMost: 1.2 })
