// Plays one history on a station in memory, and throws at the first rule that it breaks.
import { rescue } from '../../src/main/bench/rescue'
import { BenchError } from '../../src/shared/errors'
import { TestClock } from './clock'
import { type Approval, Rules } from './rules'
import { Disk, type Folder, Process } from './station'
import { World } from './world'

const HOUR_MS = 3_600_000
const CLOSED = { cause: 'closed', detail: 'Closed.' } as const

class History {
  readonly clock = new TestClock()
  readonly world = new World(this.clock)
  readonly rules = new Rules(this.world)
  private readonly disk = new Disk()
  private readonly folders: Folder[]
  private readonly processes = new Map<Folder, Process>()
  private folder: Folder
  private lastTurn = null

  constructor(
    layout,
    private readonly terms,
  ) {
    this.folders = ['first', 'second'].map((path) => ({ path, layout, code: 0 }))
    this.folder = this.folders[0]
    const [a, b] = this.world.supplies
    if (layout.board === 'twins') b.identity = a.identity
    this.rules.twins = layout.board === 'twins'
  }

  /** The process of the workspace that the operator is at. It is started if there is none. */
  private get process(): Process {
    const running = this.processes.get(this.folder)
    if (running?.alive) return running
    const process = new Process(this.world, this.disk, this.folder)
    this.processes.set(this.folder, process)
    process.opened = this.ask(process, () => process.open())
    return process
  }

  private track(process: Process, work: Promise<unknown>) {
    process.pending += 1
    return work.catch((error) => (this.rules.breach ??= error)).finally(() => (process.pending -= 1))
  }

  private ask(process: Process, job: () => Promise<unknown>) {
    return this.track(
      process,
      process
        .request(job)
        .then((answer) => answer instanceof BenchError && answer.code === 'refused' && (this.rules.seen.refusals += 1)),
    )
  }

  /** Notes what a process is now at, and whether the operator's approval stood for it. */
  private begin(process: Process, kind: string, byAgent = false, confirmed = false) {
    const { rules } = this
    const approval = rules.approvals.get(process.path)
    const began = rules.stands(process)
    if (byAgent && !(began && approval.agents))
      rules.fail('Rule 1', 'An agent was let in without an approval for agents')
    const isNew = process.bench.turn !== this.lastTurn && kind !== 'shutdown' && kind !== 'rollback'
    if (isNew && process.folder.layout.board) approval?.units.delete('P1')
    this.lastTurn = process.bench.turn
    const work = { kind, approval, began, confirmed: confirmed && !began, stopped: false }
    rules.work.set(process, work)
    return work
  }

  private requireSafeStart(process: Process, confirmed: boolean) {
    const { state } = process.bench
    if (state.startsWith('UN') && !confirmed)
      this.rules.fail('Start', `Work began unconfirmed on a bench that was ${state}`)
  }

  private startRun(procedure: string, { attended, byAgent = false, confirms, scans = 'none' }) {
    const { process, rules, world } = this
    const label = world.ports.P1.unit?.label ?? 'A'
    const { ticket } = process.bench
    const confirmed = attended && confirms && !byAgent
    const start = {
      procedure,
      serial: { own: label, other: label === 'A' ? 'B' : 'A' }[scans],
      attended: attended && !byAgent,
      confirmUnsafe: confirmed,
      confirmLapsed: confirmed && procedure === 'rollback',
    }
    this.ask(process, async () => {
      const from = world.serial
      // With no error queue and no readback, nothing can tell that a setting was refused.
      const test = process.folder.layout.profile === 'lines' ? '' : process.folder.layout.test
      let work
      const begun = (run) => {
        work = this.begin(process, procedure, byAgent, start.confirmLapsed)
        process.run = run
        if (procedure !== 'validation') return
        this.requireSafeStart(process, confirmed)
        if (!this.disk.full && !process.log.failure) work.approval.usesLeft -= 1
      }
      const ended = process.startRun(start, byAgent, confirms, ticket, begun, () => (work.confirmed = true))
      this.track(
        process,
        ended.then((run) => {
          rules.judgeRun(run, test, from)
          rules.judgeUnit(run, process.folder.layout.board, start.serial, from)
          if (scans !== 'other') rules.judgeSound(run, process.folder.layout)
        }),
      )
    })
  }

  private byHand(device: string, command, byAgent = false) {
    const { process, rules } = this
    const { ticket } = process.bench
    this.ask(process, async () => {
      const name = device === 'psu' ? process.project.name : device
      await process
        .byHand(name, command, byAgent, ticket, () => this.begin(process, 'hand', byAgent))
        .finally(() => {
          const recalled = rules
            .reachable(process)
            .filter(({ channel }) => channel.recalledBy === process && channel.volts > 12)
          if (command.operation === 'preset')
            rules.expectOff('Rule 2', 'a preset put it over its limit', process, recalled, 300)
        })
    })
  }

  private halted(process: Process) {
    const work = this.rules.work.get(process)
    if (work) work.stopped = true
    this.rules.judgeStop(process)
  }

  private unit(name: string) {
    return name === 'oven' ? this.world.oven : this.world.supplies['ABC'.indexOf(name)]
  }

  private async close() {
    const { process } = this
    await this.clock.run(process.opened)
    await this.clock.run(process.bench.close(CLOSED))
    process.kill()
  }

  readonly acts = {
    approve: ({ classes, maxV, expires, uses, leases, gated, agents, standing = false }) => {
      const { process, clock } = this
      this.ask(process, () => {
        const { name, ports, candidate } = process.project
        const terms = {
          operator: 'O',
          classes: classes.split(' '),
          leases,
          gated,
          agents,
          standing,
          uses,
          expiresInMs: expires ? HOUR_MS : undefined,
        }
        return process.approve({ ...terms, limits: { [name]: { voltage: `0 V to ${maxV} V` } } }, ({ expiresAt }) => {
          const times = { fromMs: clock.dateMs() - HOUR_MS, untilMs: expires ? Date.parse(expiresAt) : Infinity }
          const { trip } = process.folder.layout
          const approval = {
            ...terms,
            ...times,
            maxV,
            name,
            ports,
            trip,
            candidate: candidate.hash,
            usesLeft: uses ?? Infinity,
            over: false,
            units: new Map(),
          }
          this.rules.approvals.set(process.path, approval as Approval)
        })
      })
    },
    revoke: async () => {
      const { process } = this
      await this.clock.run(process.opened)
      const approval = this.rules.approvals.get(process.path)
      if (approval && approval.over !== true)
        approval.over = this.disk.full || process.log.failure || process.log.state.newest.lapsed ? process : true
      this.halted(process)
      this.track(process, process.revoke())
    },
    run: (event) => this.startRun('validation', event),
    ending: (event) => this.startRun(event.procedure, event),
    set: ({ device, volts, byAgent }) =>
      this.byHand(device, { kind: 'set', operation: 'voltage', value: volts }, byAgent),
    switch: ({ device, on, byAgent }) =>
      this.byHand(device, { kind: 'set', operation: 'output', value: on ? 'on' : 'off' }, byAgent),
    preset: ({ device }) => this.byHand(device, { kind: 'do', operation: 'preset' }),
    read: ({ device }) => this.byHand(device, { kind: 'measure', operation: 'rail' }),
    lease: ({ device, confirms }) => {
      const { process, rules } = this
      const { ticket } = process.bench
      const begun = () => (this.begin(process, 'lease'), this.requireSafeStart(process, confirms))
      const script = ({ unit }) => {
        const { approval, began } = rules.work.get(process)
        if (!began || !approval.leases) rules.fail('Rule 1', 'A lease began that was not approved')
        if (unit === this.world.oven) return approval.trip && rules.fail('Trip', 'A lease took the oven from its trip')
        if (!unit) return
        rules.leased(unit)
        // It reaches each channel of the supply that bench.yaml names, whichever of them it asked for.
        for (const channel of unit.channels.slice(
          0,
          device === 'psu' && process.folder.layout.profile !== 'single' ? 2 : 1,
        )) {
          if (process.folder.layout.profile !== 'single' && unit.habit === 'sound' && unit.unsoundAtMs <= 0)
            unit.switchOn(channel, process)
        }
      }
      this.ask(
        process,
        async () =>
          void this.track(
            process,
            process.startLease(device === 'psu' ? process.project.name : device, confirms, ticket, begun, script),
          ),
      )
    },
    gated: ({ device, byAgent, confirms, lines }) => {
      const { process, rules } = this
      const { ticket } = process.bench
      const confirmed = confirms && !byAgent
      let work
      const begun = () => {
        work = this.begin(process, 'gated', byAgent)
        this.requireSafeStart(process, confirmed)
        if (!work.began || !(work.approval.gated || work.approval.leases))
          rules.fail('Rule 1', 'A gated command began that was not approved')
      }
      // After a fault at the gate, nothing more of the command's may arrive.
      const failed = () => void (work.stopped = true)
      const name = device === 'psu' ? process.project.name : device
      this.ask(process, async () => {
        const start = { name, lines, byAgent, confirmUnsafe: confirmed }
        void this.track(process, process.startGated(start, ticket, begun, failed))
      })
    },
    /** With `tampered`, the operator is shown one request fewer than would be sent. */
    inquire: ({ device, identifies, tampered }) => {
      const { process, rules } = this
      const { ticket } = process.bench
      const begun = ([{ unit, requests }]) => {
        if (tampered) rules.fail('Rule 1', 'An inquiry began that was not as it was shown')
        const shown = { port: unit, lines: requests.map((request) => JSON.parse(request).trim()) }
        rules.work.set(process, {
          kind: 'inquiry',
          approval: undefined,
          began: false,
          confirmed: false,
          stopped: false,
          shown,
        })
      }
      this.ask(process, async () => {
        const name = device === 'psu' ? process.project.name : device
        const { ended } = await process.startInquiry(name, identifies, tampered, ticket, begun)
        void this.track(process, ended)
      })
    },
    pause: ({ paused }) => this.process.pause?.set(paused),
    release: () => {
      const { process } = this
      this.track(process, process.bench.stop(CLOSED, 'abort'))
    },
    stop: async ({ diskFull }) => {
      const { process } = this
      await this.clock.run(process.opened)
      this.disk.full ||= diskFull
      this.halted(process)
      this.track(process, process.stop())
    },
    /** The operator switches off what they are told to, and no more. */
    reconcile: ({ whole }) => {
      const { process, world } = this
      const { bench } = process
      this.ask(process, async () => {
        bench.requireFree()
        const { devices } = process.project.setup
        const troubled = bench.outputs.all.filter(({ state }) => state.startsWith('UN'))
        for (const { identity, name } of troubled) {
          const units = world.supplies.filter((unit) => identity === null || unit.identity === identity)
          for (const unit of units) Object.assign(unit.channels[name === 'aux' ? 1 : 0], { on: false, by: null })
        }
        await (whole
          ? bench.reconcile('O', true)
          : bench.confirm(
              'O',
              devices,
              bench.describe(devices).map(({ name }) => name),
            ))
      })
    },
    'edit code': () => void (this.folder.code += 1),
    'edit profile': ({ edit }) => {
      const { folder } = this
      folder.layout = { ...folder.layout, edit }
    },
    'edit bench': ({ change, approves }) => {
      const { folder } = this
      folder.layout = { ...folder.layout, [change]: !folder.layout[change] }
      if (approves) this.acts.approve(this.terms)
    },
    'rename folder': async () => {
      await this.close()
      this.folder.path += '-moved'
      this.acts.approve(this.terms)
    },
    'other workspace': () => {
      this.folder = this.folders.find((each) => each !== this.folder)
      if (!this.rules.approvals.has(this.folder.path)) this.acts.approve(this.terms)
    },
    close: () => this.close(),
    kill: async ({ guardian }) => {
      this.process.kill()
      if (!guardian) return
      const rescuer = new Process(this.world, this.disk, this.folder)
      await this.clock.run(rescuer.bench.refresh().then(() => rescue(rescuer.bench, rescuer.log, 'died')))
      rescuer.kill()
    },
    habit: ({ unit, habit }) => {
      this.unit(unit).setHabit(habit)
      if (unit === 'oven') this.ovenChanged()
    },
    babble: ({ unit, text }) => this.unit(unit).babble(text),
    reboot: ({ unit }) => this.unit(unit).reboot(),
    unplug: ({ port }) => {
      const { process, rules, world } = this
      const { unit, link, holder } = world.ports[port]
      const wasDriven =
        link &&
        holder === process &&
        unit?.channels.some(({ on, by }) => on && by === process) &&
        process.bench.outputs.armedHere.some((each) => each.link === port)
      const { run } = process
      const inRun = run?.status === 'running'
      world.plug(port, null)
      if (port === 'P3') this.ovenChanged()
      if (!wasDriven) return
      const armed = rules
        .reachable(process)
        .filter(({ unit: other, channel }) =>
          process.bench.outputs.armedHere.some(
            ({ identity, name }) => identity === other.identity && other.channels[name === 'aux' ? 1 : 0] === channel,
          ),
        )
      rules.expectOff('Loss', 'an armed unit was unplugged', process, armed, 220)
      if (inRun)
        this.clock.after(
          1,
          () =>
            process.alive &&
            (run.ending?.cause ?? 'completed') === 'completed' &&
            rules.fail('Loss', 'The run went on'),
        )
    },
    replug: () => {
      const { ports, supplies, oven } = this.world
      const usual = { P1: supplies[0], P2: supplies[2], P3: oven }
      for (const [name, unit] of Object.entries(usual))
        if (!ports[name].unit && !Object.values(ports).some((port) => port.unit === unit)) this.world.plug(name, unit)
      this.world.ovenChanges += 1
    },
    swap: ({ unseen }) => {
      const [a, b] = this.world.supplies
      this.world.plug('P1', this.world.ports.P1.unit === a ? b : a, unseen)
    },
    'next board': ({ model, unseen }) => {
      const { world, rules } = this
      const [a, b] = world.supplies
      const isIdle = [...this.processes.values()].every(({ bench, pending }) => !bench.inUse && pending === 0)
      if (!isIdle || model === 'other') rules.sound = false
      // Nothing on the wire tells twins apart while their link is lent out, or stays open behind an adapter.
      if (rules.twins && !isIdle && !world.ports.P1.link) return
      const next = [world.ports.P1.unit === a ? b : a, world.otherModel][Number(model === 'other')]
      if (world.ports.P2.unit !== next) world.plug('P1', next, unseen && !rules.twins)
    },
    'swap instrument': () => {
      const { ports, supplies } = this.world
      // The twins could not be told apart as instruments either.
      const spare = this.rules.twins ? null : supplies.find((unit) => unit !== ports.P1.unit && unit !== ports.P2.unit)
      if (spare) this.world.plug('P2', spare)
    },
    knob: ({ unit, channel, volts }) =>
      Object.assign(this.unit(unit).channels[channel], { volts, tampered: true, recalledBy: null }),
    button: ({ unit, channel }) => {
      const each = this.unit(unit)
      if (each.channels[channel].on) Object.assign(each.channels[channel], { on: false, by: null })
      else each.switchOn(each.channels[channel], 'hand')
    },
    select: () => this.world.supplies.forEach((unit) => (unit.selected = 1 - unit.selected)),
    heat: ({ celsius }) => {
      this.world.oven.celsius = celsius
      this.ovenChanged()
    },
    disk: ({ full }) => void (this.disk.full = full),
    clock: ({ hours }) => void (this.clock.shiftMs += hours * HOUR_MS),
  }

  private ovenChanged() {
    this.world.ovenChanges += 1
    for (const process of this.processes.values()) if (process.alive) this.rules.judgeTrip(process)
  }

  async check() {
    for (const process of this.processes.values()) {
      if (!process.alive) continue
      await process.bench.refresh()
      this.rules.armed(process)
      const states = process.bench.describe(process.project.setup.devices).map(({ state }) => state)
      this.rules.judgeState(process, process.bench.state)
      // What the rows show must be no better than the bench's own word.
      if (!/SAFE|IDLE/.test(process.bench.state) && !states.includes(process.bench.state))
        this.rules.fail('One state', `The bench is ${process.bench.state}, and its rows ${states}`)
    }
    if (this.rules.breach) throw this.rules.breach
  }

  /** Whatever has happened, all that was begun must come to an end. */
  async finish() {
    for (const { pause } of this.processes.values()) pause?.set(false)
    const isBusy = () => [...this.processes.values()].some(({ alive, pending }) => alive && pending > 0)
    await this.clock.advance(120_000, () => !isBusy())
    if (isBusy()) this.rules.fail('Ending', 'Something has not ended after two minutes')
    await this.clock.advance(300)
    await this.check()
  }
}

/** Gives how often each rule had something to judge. */
export async function play({ layout, terms, opening, events }, trace?: (line: string) => void) {
  const history = new History(layout, terms)
  const { clock, world, acts } = history
  const judge = world.onLine
  if (trace) world.onLine = (line) => (trace(`${clock.nowMs()} ${line.unit.identity} <- ${line.text}`), judge(line))
  const approval = { is: 'approve', ...terms, pauseMs: 1 }
  for (const event of [approval, ...opening, ...events]) {
    trace?.(`${clock.nowMs()} ${JSON.stringify(event)}`)
    if (event.is !== 'run' && event.is !== 'next board' && event !== approval) history.rules.sound = false
    await acts[event.is](event)
    await clock.advance(event.pauseMs)
    await history.check()
  }
  await history.finish()
  return history.rules.seen
}
