// A four-channel stream on a pty, and a workspace that captures it.
import { spawn } from 'node:child_process'
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { attach } from '../../src/main/hosts/attach'
import { call } from '../../src/shared/call'

export const BENCHGATE = path.join(import.meta.dirname, '../../bin/benchgate.js')
export const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
export const home = path.join(folder, 'station')
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))

export const lineAt = (n: number): string =>
  [3 + (n % 9973) / 1e4, (n % 997) / 1e3, 1 + (n % 89) / 100, (n % 100_000) / 1e5]
    .map((value) => value.toFixed(4))
    .join()

export function linesFile(frames: number): string {
  const file = path.join(folder, `${frames}.txt`)
  for (let from = 0; from < frames; from += 100_000) {
    appendFileSync(file, Array.from({ length: 100_000 }, (_, n) => `${lineAt(from + n)}\n`).join(''))
  }
  return file
}

export async function withFeeder<T>(
  files: string[],
  use: (port: string, next: () => Promise<string>) => Promise<T>,
): Promise<T> {
  const child = spawn(process.execPath, ['--import', 'tsx', path.join(import.meta.dirname, 'feeder.ts'), ...files], {
    detached: true,
  })
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const next = async (): Promise<string> => (await lines.next()).value
  return use(await next(), next).finally(() => process.kill(-child.pid))
}

/** An approved workspace whose one step captures so many frames, each judged against a limit on every channel. */
export async function workspaceFor(port: string, frames: number, supply?: string): Promise<string> {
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
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(root, name), text)
  const owner = await attach(root, { resources: '', home, use: 'brief' })
  // The supply reads nothing back, so the last workspace has left it UNCONFIRMED.
  const devices = (await call(owner, 'workspace.state', {})).bench.devices.map(({ name }) => name)
  await call(owner, 'bench.confirm', { operator: 'Benchmark', devices })
  const { candidate } = await call(owner, 'gate.review', {})
  await call(owner, 'gate.approve', { candidate, operator: 'Benchmark', classes: ['read', 'write', 'actuate'] })
  await owner.close('closed')
  return root
}

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))'

/** Times the real command in that workspace, from the capture's start until its file is closed and on disk. */
export async function runCapture(
  root: string,
  frames: number,
): Promise<{ file: string; rate: number; peakMb: number }> {
  const child = spawn(process.execPath, ['--import', PRINT_PEAK, BENCHGATE, 'run', root, '--json'], {
    env: { BENCHGATE_HOME: home },
  })
  const [stdout, stderr] = await Promise.all(
    [child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join('')),
  )
  const { verdict, artifacts } = JSON.parse(stdout)
  const { captures, measurements } = JSON.parse(readFileSync(path.join(root, artifacts[1]), 'utf8')).steps[0]
    .attempts[0]
  if (verdict !== 'PASS' || captures[0].frames !== frames || captures[0].rejected)
    throw new Error(`Frames were lost: ${stdout}`)
  return {
    file: path.join(root, captures[0].source),
    rate: frames / ((Date.parse(measurements[0].at) - Date.parse(captures[0].startedAt)) / 1000),
    peakMb: Number(stderr) / 1024,
  }
}
