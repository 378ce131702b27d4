// What must hold after a kill. The witnesses are the instruments and the terminal, never Benchgate's own files.
import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import type { Attachment } from '../src/main/hosts/attach'
import type { Entry } from '../src/main/ledger/events'
import { allSteps } from '../src/main/procedure/run-state'
import type { WorkspaceState } from '../src/shared/api'
import { call } from '../src/shared/call'
import { HELD } from './guardians'
import type { Killed } from './kill'
import { type Scenario, TURNS } from './scenarios'
import { FRAMES, SAFE_LIST, type Stage } from './stage'

export type Invariant =
  'ends' | 'reads' | 'verifies' | 'kept' | 'ledgered' | 'once' | 'cited' | 'shown' | 'quiet' | 'resumes'

export interface Findings {
  breaches: { invariant: Invariant; detail: string }[]
  /** The state that an armed bench showed. Null when it was not armed. */
  armed: string | null
  /** Whether the kill came between an urgent safe list's write and its entry. */
  overtaken: boolean
}

const RESCUE = ['*IDN?', ...SAFE_LIST, '*IDN?']
const CITATIONS = ['broken-link', 'broken-id', 'pass-without-evidence']
const isWrite = (line: string): boolean => !line.endsWith('?')
const repeated = (items: string[]): string[] => items.filter((item, at) => items.indexOf(item) !== at)

export class Inspection {
  private readonly findings: Findings = { breaches: [], armed: null, overtaken: false }

  constructor(
    private readonly stage: Stage,
    private readonly scenario: Scenario,
    private readonly kill: Killed,
  ) {}

  private get cutsRescue(): boolean {
    return this.scenario.guardian === 'in its takeover' && this.kill.killed
  }

  async run(): Promise<Findings> {
    const { attached, bench } = this.stage
    let invariant: Invariant = 'reads'
    try {
      const atDeath = bench.received.length
      const [state, entries] = await attached(
        'read',
        async (reader) => [await this.sound(reader), await entriesOf(reader)] as const,
      )
      this.ledgered(entries)
      if (this.cutsRescue) this.shownAfterCutRescue(state)
      else this.shown(state, entries, atDeath)
      invariant = 'resumes'
      await attached('run', async (owner) => {
        await this.reconcile(owner)
        await this.kept(owner, await this.sound(owner))
        const fault = await this.scenario.resume?.(owner, this.stage)
        this.require('resumes', !fault, fault ?? '')
        if (this.scenario.resume) await this.sound(owner)
      })
    } catch (error) {
      this.require(invariant, false, (error as Error).message)
    }
    return this.findings
  }

  private require(invariant: Invariant, holds: unknown, detail: string): void {
    if (!holds) this.findings.breaches.push({ invariant, detail })
  }

  private read(file: string): string {
    const real = path.join(this.stage.root, file)
    return existsSync(real) ? readFileSync(real, 'utf8') : ''
  }

  private async sound(workspace: Attachment): Promise<WorkspaceState> {
    const state = await call(workspace, 'workspace.state', {})
    const { project, gate } = state
    const whole = !gate.failure && project.unread.length === 0 && project.phase && project.requirements.length === 1
    this.require('reads', whole, gate.failure?.message ?? 'STATE.md or a record cannot be read.')
    for (const { file, message } of (await call(workspace, 'ledger.verify', {})).problems)
      this.require('verifies', false, `${file}: ${message}`)
    for (const { rule, message } of project.problems) this.require('cited', !CITATIONS.includes(rule), message)
    return state
  }

  private ledgered(entries: Entry[]): void {
    const writes = this.stage.bench.received.filter(isWrite)
    const signed = entries.flatMap((entry) => (entry.type === 'send' ? entry.wire : []))
    const leased = entries.some(({ type }) => type === 'lease')
    for (const line of writes) {
      const at = signed.indexOf(line)
      if (at >= 0) signed.splice(at, 1)
      // After a failed check, and in a takeover, the safe list does not wait for the disk, and so can overtake its entry.
      else if (SAFE_LIST.includes(line) && (this.scenario.urgent || this.cutsRescue)) this.findings.overtaken = true
      else this.require('ledgered', leased && line.startsWith('LEASE '), `${line} is not in the ledger.`)
    }
    const again = repeated(writes.filter((line) => !SAFE_LIST.includes(line)))
    this.require('once', again.length === 0, `${again} was received twice.`)
  }

  private shown({ bench: view }: WorkspaceState, entries: Entry[], atDeath: number): void {
    const { bench, guardian } = this.stage
    const { received } = bench
    const rescued = entries.some((entry) => entry.type === 'guardian' && entry.devices.includes('psu'))
    const owners = rescued ? received.slice(0, -RESCUE.length) : received
    const unasked = owners.slice(atDeath).filter((line) => !line.startsWith('LEASE '))
    this.require('quiet', unasked.length === 0, `${unasked} came after the kill.`)
    this.require(
      'quiet',
      !rescued || (guardian && `${received.slice(-RESCUE.length)}` === `${RESCUE}`),
      `The guardian ended with ${received.slice(-4)}.`,
    )

    const armed = owners.some(isWrite) && `${owners.slice(-RESCUE.length + 1)}` !== `${RESCUE.slice(1)}`
    const reconciled = entries.some(({ type }) => type === 'reconciliation')
    const told = /^Recorded\./m.test(this.kill.screen)
    this.require('kept', !told || (reconciled && !view.interruption), 'The reconciliation is lost.')
    this.require(
      'shown',
      !armed || view.interruption || (reconciled && view.state === 'SAFE'),
      `The bench was armed, and shows ${view.state} with nothing to reconcile.`,
    )
    this.require('shown', !bench.on || view.state === 'UNKNOWN', `The output is on, and the bench shows ${view.state}.`)
    if (!view.interruption) return
    this.findings.armed = view.state
    this.require('shown', view.state === (guardian ? 'SAFE' : 'UNKNOWN'), `The armed bench shows ${view.state}.`)
  }

  /** The guardian got some way through its list, and nothing took its place. */
  private shownAfterCutRescue({ bench: view }: WorkspaceState): void {
    const { received, on } = this.stage.bench
    const sent = received.slice(received.indexOf(HELD) + 1)
    this.require('quiet', `${sent}` === `${RESCUE.slice(0, sent.length)}`, `The guardian sent ${sent}.`)
    this.require('shown', view.interruption, `The bench was armed, and shows ${view.state} with nothing to reconcile.`)
    const isSafe = view.state === 'SAFE' && !on && sent.length === RESCUE.length
    this.require('shown', isSafe || view.state === 'UNKNOWN', `After ${sent}, the bench shows ${view.state}.`)
    this.findings.armed = view.state
  }

  private async reconcile(owner: Attachment): Promise<void> {
    const { received } = this.stage.bench
    const before = received.length
    if ((await call(owner, 'workspace.state', {})).bench.interruption) {
      const attempts = [
        ...(['validation', 'shutdown'] as const).map(
          (procedure) => ['run.start', { procedure, attended: false }] as const,
        ),
        ['lease.open', { devices: ['psu'] }] as const,
      ]
      for (const [method, params] of attempts) {
        const reply = await owner.invoke(method, params)
        this.require('quiet', !reply.ok && reply.error.code === 'refused', `${method} was not refused.`)
      }
      await call(owner, 'bench.reconcile', { operator: 'Soak', found: 'Looked at', safe: true })
    }
    this.require('quiet', received.length === before, `Recovery sent ${received.slice(before)}.`)
  }

  private async kept(owner: Attachment, { project, gate }: WorkspaceState): Promise<void> {
    const { screen } = this.kill
    const { received, readings } = this.stage.bench
    this.require('resumes', !project.continuity.inFlight, `STATE.md still says ${project.continuity.inFlight?.value}`)
    const approval = /Approved as (g-\w+)/.exec(screen)?.[1]
    this.require('kept', !approval || gate.grant?.id === approval, `Approval ${approval} is gone.`)
    if (received.length) this.require('kept', gate.grant?.status === 'live', `The approval is ${gate.grant?.status}.`)

    const commits = this.scenario.args[0] === 'loop' ? this.stage.git('log', '--format=%b') : ''
    for (const [, number] of screen.matchAll(/Iteration (\d+): committed/g)) {
      this.require('kept', commits.includes(`Iteration ${number} of`), `Iteration ${number} has no commit.`)
    }
    const turns = repeated(this.read(TURNS).split('\n'))
    this.require('once', turns.length === 0, `Iteration ${turns} was run twice.`)

    const [summary] = project.runs
    const all = await call(owner, 'workspace.records', {})
    const records = all.filter(({ text }) => summary && text.includes(`${summary.id}/run.json`))
    this.require('once', project.runs.length <= 1 && records.length <= 1, `The run has ${records.length} records.`)
    this.require('kept', records.length > 0 || received.length === 0 || this.scenario.byHand, 'The run has no record.')
    if (!summary) return
    const run = await call(owner, 'run.read', { id: summary.id })
    const told = /^(PASS|FAIL)\b/m.exec(screen)?.[1]
    this.require('kept', !told || run.verdict === told, `It said ${told}, and the record says ${run.verdict}.`)
    this.require('shown', run.verdict !== 'PASS' || received.includes('VOLT 0'), 'A run that was cut short is PASS.')
    const attempts = allSteps(run).flatMap((step) => step.attempts)
    const values = attempts.flatMap(({ measurements }) => measurements.map(({ value }) => value))
    const wentOn = (at: number): boolean => received.slice(at).some((line) => /^(VOLT|START|LEASE)/.test(line))
    for (const { value } of readings.filter(({ value, at }) => wentOn(at) || screen.includes(`${value} V`))) {
      this.require('kept', values.includes(value), `The reading ${value} V is lost.`)
    }
    if (!received.includes('START')) return
    const rows = this.read(`outputs/runs/${run.id}/capture-1.csv`).split('\n').slice(1, -1)
    const inOrder = rows.every((row, at) => row.endsWith(`,${at}`))
    this.require(
      'kept',
      inOrder && (rows.length === FRAMES || !received.includes('VOLT 2')),
      `The capture has ${rows.length} frames, in order: ${inOrder}.`,
    )
  }
}

async function entriesOf(workspace: Attachment): Promise<Entry[]> {
  return (await call(workspace, 'ledger.rows', { limit: 1000 }))
    .map(({ detail }) => JSON.parse(detail) as Entry)
    .reverse()
}
