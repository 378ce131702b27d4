// A station in memory, with the real gate, bench and runner on it. Only the disk, the ports and the clock are stand-ins.
import { Bench } from '../../src/main/bench/bench'
import { Gateway } from '../../src/main/bench/gated/gateway'
import { Inquiry } from '../../src/main/bench/inquiry'
import { Outputs } from '../../src/main/bench/outputs/outputs'
import { linkOf } from '../../src/main/bench/wiring'
import { admitInquiry } from '../../src/main/gate/inquiry'
import { findDevice } from '../../src/main/instruments/actions'
import { describeConnection } from '../../src/main/instruments/connection'
import { checkProfile, requestsOfCheck } from '../../src/main/instruments/inquiry/check'
import { attemptsFor, identifyOn, requestsOf } from '../../src/main/instruments/inquiry/identify'
import { pinnedSetup } from '../../src/main/instruments/setup'
import { holdsUnwritten, LedgerState } from '../../src/main/ledger/state'
import { amendmentOf } from '../../src/main/procedure/amendment'
import { planCourse } from '../../src/main/procedure/course'
import { draftApproval } from '../../src/main/procedure/draft-approval'
import { newRun } from '../../src/main/procedure/new-run'
import { realPace } from '../../src/main/procedure/pace'
import { Pause } from '../../src/main/procedure/pause'
import { Prompts } from '../../src/main/procedure/prompts'
import { advance, runVerdict } from '../../src/main/procedure/run-state'
import { Runner } from '../../src/main/procedure/runner'
import { oncePer } from '../../src/main/system/once-per'
import { sleep } from '../../src/main/system/time'
import { BenchError } from '../../src/shared/errors'
import { type Layout, PROFILE_EDITS, projectOf } from './project'
import type { World } from './world'

const NEVER = new Promise<never>(() => {})
const BUSY = new BenchError('busy', 'The bench is in use.', '')
const NO_SPACE = new BenchError('ledger', 'The disk is full.', '')

/** A project after each edit of its code. */
const editionsOf = oncePer(() => [])
const attemptAt = oncePer(({ path }) => attemptsFor({ kind: 'serial', connection: { path, baud: '9600' } }, [])[0])

/** What outlives a process. */
export class Disk {
  full = false
  readonly outputs = new Map()
  readonly ledgers = new Map<string, [event: object, at: string][]>()
  readonly owners = new Map<string, Process>()
  pids = 0
}

/** A workspace's folder. */
export interface Folder {
  path: string
  layout: Layout
  /** Counts the edits of its code. */
  code: number
}

/** One Benchgate, with one workspace open. */
export class Process {
  bench: Bench
  readonly log
  readonly pid: number
  readonly path: string
  alive = true
  opened: Promise<unknown>
  /** How many things it has begun that have not ended, and its last run. */
  pending = 0
  run = null
  pause: Pause = null
  /** Requests wait for each other, as they do in the console. */
  private queue = Promise.resolve()
  private panel = null
  private stoppedApproval = null
  private agentApproval = null

  constructor(
    protected readonly world: World,
    protected readonly disk: Disk,
    readonly folder: Folder,
  ) {
    this.pid = ++disk.pids
    this.path = folder.path
    disk.owners.set(this.path, this)
    const clock = { ...world.clock, after: (ms, callback) => world.clock.after(ms, () => this.alive && callback()) }
    this.log = this.openLedger()
    const owner = { workspace: this.path, store: this.path, pid: this.pid }
    const outputs = new Outputs(this.openStore(), owner, true, clock)
    this.bench = new Bench({ log: this.log, clock, outputs, wiring: this.wire() })
  }

  async open() {
    await this.bench.refresh()
    this.bench.watchExpiry()
    await this.bench.outputs.save().catch(() => {})
    this.bench.watchLeftRunning()
  }

  get project() {
    const { layout, code } = this.folder
    const project = projectOf(layout)
    return (editionsOf(project)[code] ??= {
      ...project,
      candidate: { hash: `${project.key} ${code}`, terms: project.key },
    })
  }

  kill() {
    this.alive = false
    for (const port of Object.values(this.world.ports))
      if (port.holder === this) Object.assign(port, { holder: null, link: null })
  }

  /** A refusal or a fault of the bench is an answer. Anything else is a bug. */
  request<T>(job: () => Promise<T>): Promise<T | BenchError> {
    const done = this.queue
      .then(() => this.bench.refresh())
      .then(() => this.amend())
      .then(job)
      .catch((error) => (error instanceof BenchError ? error : Promise.reject(error)))
    this.queue = done.then(
      () => {},
      () => {},
    )
    return done
  }

  private amend() {
    const { log, folder } = this
    const termsWith = ({ profiles }) =>
      [undefined, ...Object.keys(PROFILE_EDITS)]
        .map((edit) => projectOf({ ...folder.layout, edit } as Layout))
        .find(({ setup }) => setup.text.profiles[0].text === profiles[0].text).key
    const amendment = amendmentOf(log.state.newest, this.project, termsWith)
    return amendment && log.note(amendment)
  }

  async approve(terms, approved: (approval) => void) {
    const approval = await draftApproval(
      this.path,
      this.project,
      terms,
      async ({ connection }) => connection.path ?? connection.resource,
      this.world.clock.dateMs(),
    )
    this.bench.requireFree()
    if (this.log.failure) throw this.log.failure
    const signed = this.log.append({ type: 'grant', grant: approval })
    if (!this.log.failure) approved(approval)
    await signed
    this.bench.watchLeftRunning()
  }

  revoke() {
    const record = this.log.state.newest
    if (record) void this.log.note({ type: 'revocation', grant: record.approval.id })
    return this.bench.stop({ cause: 'revoked', detail: 'Revoked.' }, 'all')
  }

  stop() {
    this.stoppedApproval = this.agentApproval ?? this.stoppedApproval
    return this.bench.stop({ cause: 'stop', detail: 'Stop.' }, 'all')
  }

  /** `begun` is called once the gate has let it begin. Gives the ended run. */
  startRun(
    start,
    byAgent: boolean,
    answer: boolean,
    ticket,
    begun: (run) => void,
    confirmed: () => void,
    bench = this.bench,
  ) {
    const { log, project } = this
    bench.requireFree()
    const course = planCourse(bench, log.state, project, start, this.agent(byAgent))
    const turn = bench.begin(course.permit, ticket, { caller: Symbol(), obstacle: () => BUSY })
    if (byAgent) this.agentApproval = course.permit.approval.id
    const run = newRun('run', start, course, bench, project.procedures, {})
    begun(run)
    const emit = (event) => run.status === 'running' && advance(run, event)
    const prompts = new Prompts((prompt) => {
      if (!prompt) return
      if (prompt.kind === 'yes-no' && answer) confirmed()
      prompts.answer(
        prompt.id,
        prompt.kind === 'retry' ? { kind: 'retry', again: false } : { kind: 'yes-no', yes: answer },
      )
    })
    const started = log.append({
      type: 'run-start',
      run: run.id,
      grant: run.grant,
      spendsUse: start.procedure === 'validation',
    })
    this.pause = new Pause((pause) => emit({ type: 'pause', pause }))
    const runner = new Runner(run, course, bench, turn, {
      ready: start.procedure === 'shutdown' ? started.catch(() => {}) : started,
      prompts: start.attended ? prompts : null,
      emit,
      pause: this.pause,
      pace: realPace(bench.broker.clock),
      checkpoint: async () => {},
      isSimulated: () => false,
      beforeDriving: async () => {},
      confirmed: () => {},
      lend: (access, terms, hooks) => this.lend(bench, access, terms, hooks),
      requirements: [],
    } as never)
    return runner.perform().then(() => {
      turn.release()
      run.bench = bench.state
      return Object.assign(run, { verdict: runVerdict(run) })
    })
  }

  /** Only the procedures of labgrid's places have a command in them. */
  lend: (bench: Bench, access, terms, hooks) => Promise<unknown> = () => NEVER

  async byHand(name: string, command, byAgent: boolean, ticket, begun: () => void, place?: string) {
    const { bench } = this
    const permit = bench.admit({
      purpose: 'hand',
      candidate: this.project.candidate,
      agent: this.agent(byAgent),
      place,
    })
    if (permit instanceof BenchError) throw permit
    const held = this.panel?.access.permit
    if (
      !held ||
      this.panel.ending ||
      ticket.aborted ||
      held.purpose !== permit.purpose ||
      held.approval.id !== permit.approval.id ||
      held.approval.setup.place !== place ||
      held.approval.terms !== permit.approval.terms
    ) {
      const turn = bench.begin(permit, ticket, { caller: Symbol(), obstacle: (armed) => (armed ? BUSY : null) })
      void turn.ended.then(() => turn.release())
      this.panel = turn
    }
    if (byAgent) this.agentApproval = permit.approval.id
    begun()
    const device = findDevice(name, pinnedSetup(permit.approval).devices)
    const operation = device.profile.operations.get(command.operation)
    return bench.broker.executeVerified(this.panel.access, { ...command, device, operation }, (reply) => reply)
  }

  /** `script` is what the project's own code does with the port while it has it. */
  startLease(name: string, confirmUnsafe: boolean, ticket, begun: () => void, script: (port) => void) {
    const { bench } = this
    bench.requireFree()
    const permit = bench.admit({ purpose: 'lease', candidate: this.project.candidate, confirmUnsafe })
    if (permit instanceof BenchError) throw permit
    const device = findDevice(name, pinnedSetup(permit.approval).devices)
    const turn = bench.begin(permit, ticket, { caller: Symbol(), obstacle: () => BUSY })
    begun()
    const giveBack = bench.lend(turn.access, [device])
    const hold = async () => {
      const handover = await bench.broker.handOver(turn.access, device)
      if (!turn.access.signal.aborted) script(this.world.ports[handover.port])
      await sleep(500, turn.access.signal, bench.broker.clock).finally(handover.release)
    }
    return hold()
      .then(
        () => 'finish',
        () => 'abort',
      )
      .finally(giveBack)
      .then((scope) => turn.end({ cause: 'completed', detail: 'Released.' }, scope))
      .then(() => turn.release())
  }

  /** A gated command that sends its lines, the second and third together and the rest after pauses, and exits. */
  startGated({ name, lines, byAgent, confirmUnsafe }, ticket, begun: () => void, failed: () => void) {
    const { bench, log } = this
    const { broker } = bench
    bench.requireFree()
    const { candidate } = this.project
    const permit = bench.admit({ purpose: 'lease', candidate, confirmUnsafe, agent: this.agent(byAgent) })
    if (permit instanceof BenchError) throw permit
    const device = findDevice(name, pinnedSetup(permit.approval).devices)
    const refusal = broker.gatedRefusal({ permit }, [device])
    if (refusal) throw refusal
    const turn = bench.begin(permit, ticket, { caller: Symbol(), obstacle: () => BUSY })
    if (byAgent) this.agentApproval = permit.approval.id
    begun()
    const end = (scope) => turn.end({ cause: scope === 'finish' ? 'completed' : 'failed', detail: 'Ended.' }, scope)
    const ports = { broker, log, access: turn.access, traffic: () => {}, failed: () => (failed(), void end('abort')) }
    const gateway = new Gateway([device], ports)
    const channel = /\d?(?= )/.exec(device.profile.operations.get('voltage').send[0])[0]
    const hold = async () => {
      await gateway.open()
      const connection = gateway.connect(gateway.links[0], device, { write: () => {} })
      for (const [index, line] of lines.entries()) {
        connection.receive(Buffer.from(`${line.replaceAll('#', channel)}\n`))
        if (index !== 1) await sleep(700, turn.access.signal, broker.clock)
      }
      await gateway.finish()
    }
    return hold()
      .then(
        () => 'finish',
        () => 'abort',
      )
      .finally(() => gateway.close())
      .then(end)
      .then(() => turn.release())
  }

  /** Identifies a device, or checks its profile. At the end it tries a request that was never shown. */
  async startInquiry(name: string, identifies: boolean, tampered: boolean, ticket, begun: (visits) => void) {
    const { bench, log } = this
    const { clock } = bench.broker
    const device = findDevice(name, this.project.setup.devices)
    const { path: unit } = device.connection
    const attempt = attemptAt(device.connection)
    const requests = await (identifies ? requestsOf(attempt, clock) : requestsOfCheck(device, clock))
    const visits = [{ connection: describeConnection(device.connection), unit, requests }]
    const shown = [{ ...visits[0], requests: requests.slice(Number(tampered)) }]
    const permit = admitInquiry(visits, shown, { crashed: bench.outputs.crashed, ledgerFailure: log.failure })
    if (permit instanceof BenchError) throw permit
    const inquiry = new Inquiry(bench, log, Symbol(), permit, ticket)
    begun(shown)
    const talk = async (conversation) => {
      await (identifies ? identifyOn(conversation, attempt, [], []) : checkProfile(device, conversation))
      const protocol = await conversation.protocolOf(device.profile)
      await protocol.send(device.profile.operations.get('preset'), ['OUT1 ON'], conversation.signal, false)
    }
    const ended = inquiry.carryOut('a test', 'O', visits, () => inquiry.visit(device, unit, talk))
    return { ended: ended.catch((error) => (error instanceof BenchError ? null : Promise.reject(error))) }
  }

  private agent(byAgent: boolean) {
    return byAgent ? { inWorktree: false, stoppedApproval: this.stoppedApproval } : undefined
  }

  private openLedger() {
    const { disk, world } = this
    if (!disk.ledgers.has(this.path)) disk.ledgers.set(this.path, [])
    const entries = disk.ledgers.get(this.path)
    const state = new LedgerState()
    for (const [event, at] of entries) state.apply(event as never, at)
    const append = async (event) => {
      if (!this.alive) return NEVER
      const at = new Date(world.clock.dateMs()).toISOString()
      if (disk.full) log.failure = NO_SPACE
      if (!log.failure || holdsUnwritten(event)) state.apply(event, at)
      if (log.failure) throw log.failure
      entries.push([event, at])
    }
    const log = { state, failure: null, append, note: (event) => append(event).catch(() => {}) }
    return log
  }

  private openStore() {
    const { disk } = this
    return {
      read: async () => [...disk.outputs.values()].map((output) => ({ ...output })),
      write: async (output, over) => {
        if (!this.alive) return NEVER
        if (disk.full) throw NO_SPACE
        if (over !== null && (disk.outputs.get(output.id)?.revision ?? over) !== over) return false
        disk.outputs.set(output.id, output)
        return true
      },
      isAlive: async ({ workspace, pid }) =>
        disk.owners.get(workspace)?.alive && disk.owners.get(workspace).pid === pid,
      exists: async ({ workspace }) => disk.owners.get(workspace)?.folder.path === workspace,
    }
  }

  private wire() {
    const claim = async (_, address: string) => {
      const port = this.world.ports[address]
      if (!this.alive) return NEVER
      if (!port.unit) throw new BenchError('device', `${address} is not plugged in.`, '')
      if (port.holder) throw new BenchError('device', `${address} is in use.`, '')
      port.holder = this
      const connect = async (events) => {
        if (!port.unit) throw new BenchError('device', `${address} is not plugged in.`, '')
        Object.assign(port, { link: events, swappedUnseen: false })
        return {
          write: async (bytes: Buffer) =>
            void (this.alive && port.link === events && port.unit.receive(bytes.toString().trim(), this)),
          close: async () => void (port.link === events && (port.link = null)),
        }
      }
      const release = async () => void (this.alive && (port.holder = null))
      return { address, port: address, nodes: [], simulated: false, connect, release }
    }
    return { linkOf, isSimulated: () => false, claim, handOver: claim }
  }
}
