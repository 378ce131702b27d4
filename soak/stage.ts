// A workspace, a station, and two instruments on ptys that keep all they receive.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { inRoot } from '../scripts/programs.js'
import { attach, type Attachment, type AttachOptions } from '../src/main/hosts/attach'
import { call } from '../src/shared/call'
import { serveInstrument } from '../test/support/instrument'

export const SAFE_LIST = ['OUTP OFF', 'OUTP?']
export const FRAMES = 100
const FRAME_MS = 10

const FILES = {
  'PROJECT.md': '# Rail\n\n## Objective\n\nMake the rail 3.3 V.\n',
  'STATE.md': `# State

## Status

AWAITING_HUMAN_REVIEW

## Loop continuity

- **In-flight action:** none.

## Requirements status

| ID / source | Short criterion | Validation method / test ID | Status | Current evidence |
| --- | --- | --- | --- | --- |
| REQ-001 | Rail in band | TEST-001 | UNTESTED | |
`,
  'supply.yaml': `version: 1
protocol: lines
timeout: 10 s
identity: { query: "*IDN?", expect: "ACME,PS30" }
operations:
  voltage:      { class: write,   send: "VOLT {value}", unit: V }
  output:       { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  output_state: { class: read,    query: "OUTP?" }
  rail:         { class: read,    query: "RAIL?", unit: V }
safe:
  - { set: output, to: off }
  - { measure: output_state, expect: 0 }
`,
  'logger.yaml': `version: 1
protocol: stream
timeout: 10 s
channels: [{ name: count }]
operations:
  start: { class: write, send: START }
safe: none
`,
}

const block = (actions: string[]): string =>
  ['```bench', ...actions.map((action) => `- ${action}`), '```'].join('\n   ')
const reportOf = (steps: string[][]): string =>
  `# Report\n\n## Validation\n\n${steps.map((actions, at) => `${at + 1}. Step (TEST-001).\n\n   ${block(actions)}\n\n`).join('')}` +
  `## Shutdown\n\n1. Turn it down.\n\n   ${block(['{ set: psu.voltage, to: 0 V }'])}\n`

export interface Setting {
  /** Null for a project with no hardware. */
  steps: string[][] | null
  files?: Record<string, string>
}

export type Stage = ReturnType<typeof setStage>

export function setStage(parent: string, { steps, files }: Setting, guardian: boolean) {
  const folder = mkdtempSync(path.join(parent, 'kill-'))
  const [root, home] = [path.join(folder, 'workspace'), path.join(folder, 'station')]
  const env = { PATH: process.env.PATH ?? '', HOME: path.join(folder, 'home'), TMPDIR: parent, BENCHGATE_HOME: home }
  let feed: NodeJS.Timeout | undefined
  const bench = {
    on: false,
    /** Both instruments' lines, in order. */
    received: [] as string[],
    /** Each is unique. `at` is the place of its query in `received`. */
    readings: [] as { value: number; at: number }[],
    sign: (_text: string): void => void _text,
  }
  const supply = serveInstrument((line) => {
    bench.received.push(line)
    bench.sign(`got ${line}`)
    if (line.startsWith('OUTP ')) bench.on = line === 'OUTP ON'
    if (line !== 'RAIL?') return { '*IDN?': 'ACME,PS30,42', 'OUTP?': bench.on ? '1' : '0' }[line]
    const value = (3301 + bench.readings.length * 10) / 1000
    bench.readings.push({ value, at: bench.received.length - 1 })
    return String(value)
  })
  const logger = serveInstrument((line, say) => {
    bench.received.push(line)
    let sent = 0
    // The first line after an open may be half of one, and is passed over.
    say('\n')
    clearInterval(feed)
    feed = setInterval(() => {
      say(`${sent++}\n`)
      bench.sign('frame')
      if (sent === FRAMES) clearInterval(feed)
    }, FRAME_MS)
  })

  const device = (name: string, profile: string, port: string): string =>
    `  ${name}: { profile: ./${profile}.yaml, serial: { path: ${port} }, guardian: ${guardian} }\n`
  const hardware = steps && {
    'bench.yaml': `version: 1\ndevices:\n${device('psu', 'supply', supply.path)}${device('log', 'logger', logger.path)}`,
    'outputs/REPORT.md': reportOf(steps),
  }
  const software = { 'STATE.md': FILES['STATE.md'].replace('AWAITING_HUMAN_REVIEW', 'SOFTWARE_DEVELOPMENT') }
  for (const made of [env.HOME, path.join(root, 'outputs'), path.join(root, 'records', 'ledger')])
    mkdirSync(made, { recursive: true })
  for (const [name, text] of Object.entries({ ...FILES, ...(hardware ?? software), ...files }))
    writeFileSync(path.join(root, name), text)

  async function attached<T>(use: AttachOptions['use'], job: (workspace: Attachment) => Promise<T>): Promise<T> {
    const workspace = await attach(root, { resources: inRoot('resources'), home, use })
    return job(workspace).finally(() => workspace.close('closed'))
  }
  return {
    ...{ folder, root, home, env, guardian, bench, attached },
    git: (...args: string[]): string =>
      execFileSync('git', ['-c', 'user.name=Soak', '-c', 'user.email=soak@localhost', ...args], {
        cwd: root,
        env,
        encoding: 'utf8',
      }),
    close(): void {
      clearInterval(feed)
      supply.close()
      logger.close()
    },
  }
}

export async function approve(workspace: Attachment): Promise<void> {
  const { candidate } = await call(workspace, 'gate.review', {})
  await call(workspace, 'gate.approve', {
    candidate,
    operator: 'Soak',
    classes: ['read', 'write', 'actuate'],
    leases: true,
    agents: true,
  })
}
