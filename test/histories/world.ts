// The truth: what each output really does, and each true reading. It shares no code with Benchgate or its simulators.
import type { TestClock } from './clock'

export const HABITS = [
  'sound',
  'silent',
  'late',
  'echoing',
  'acknowledging',
  'confirming',
  'babbling',
  'deaf',
  'forgetful',
] as const
export type Habit = (typeof HABITS)[number]

const REPLY_MS = 2
const LATE_MS = 450
const ACK_MS = 20
const PRESET_V = 30
const MAX_A = 3

export interface Channel {
  volts: number
  amps: number
  on: boolean
  /** Who switched it on: a hand, or the process of Benchgate that sent the command or leased it out. */
  by: 'hand' | object | null
  /** Whether a hand or a reboot has changed its voltage since that was last asked for. */
  tampered: boolean
  /** The process whose own command has put it above its limit. */
  recalledBy: object | null
  /** How often it has been switched on. */
  switchings: number
}

const channel = (): Channel => ({
  volts: 0,
  amps: 0,
  on: false,
  by: null,
  tampered: false,
  recalledBy: null,
  switchings: 0,
})

export interface Line {
  unit: Unit
  text: string
  sender: object
  /** The channel that it acts on. */
  channel: Channel
}

/** A two-channel supply or a thermometer. It answers in order. */
export class Unit {
  readonly channels = [channel(), channel()]
  habit: Habit = 'sound'
  /** When it last had a bad habit, or was out of its port. */
  unsoundAtMs = -Infinity
  selected = 0
  celsius = 25
  /** Each true measurement: no two are alike. */
  readonly readings: { value: number; serial: number; volts: number; amps: number }[] = []
  hear: ((text: string) => void) | null = null
  private errors: string[] = []
  private freeAtMs = 0
  private count = 0

  constructor(
    public identity: string,
    private readonly world: World,
    readonly label = '',
  ) {}

  setHabit(habit: Habit) {
    if (this.habit !== 'sound' || habit !== 'sound') this.unsoundAtMs = this.world.clock.nowMs()
    this.habit = habit
  }

  switchOn(target: Channel, by: Channel['by']) {
    Object.assign(target, { on: true, by, switchings: target.switchings + 1 })
  }

  reboot() {
    for (const each of this.channels) Object.assign(each, { on: false, by: null, volts: 24, tampered: true })
    this.errors = []
  }

  /** A line that nobody asked for, as a debug print is. It can come between a request and its reply. */
  babble(text: string) {
    this.unsoundAtMs = this.world.clock.nowMs()
    this.hear?.(text)
  }

  receive(text: string, sender: object) {
    const [, word, number, argument] = /^(\S+?\??)(\d)?(?: (.*))?$/.exec(text.replace(/^(\w+)(\d)\?$/, '$1?$2'))
    const target = this.channels[number ? Number(number) - 1 : this.selected]
    this.world.onLine({ unit: this, text, sender, channel: target })
    if (this.habit === 'silent') return
    if (this.habit === 'echoing') this.say(text, 0)
    if (this.habit === 'forgetful' && word === 'SYST:ERR?') return this.setHabit('sound')
    const reply = this.act(word, argument, target, sender)
    if (reply === undefined) {
      if (this.habit === 'acknowledging') this.say('0', ACK_MS)
      if (this.habit === 'confirming') this.say(argument ?? 'OK', ACK_MS)
      return
    }
    if (this.habit === 'babbling' && ++this.count % 3 === 0) this.say(this.count % 2 ? '0' : '5', REPLY_MS)
    this.say(reply, this.habit === 'late' ? LATE_MS : REPLY_MS)
  }

  private act(word: string, argument: string, target: Channel, sender: object): string | undefined {
    switch (word) {
      case '*IDN?':
        return this.identity
      case 'SN?':
        return this.label
      case 'SYST:ERR?':
        return this.errors.shift() ?? '0,"No error"'
      case 'INST:NSEL?':
        return String(this.selected + 1)
      case 'TEMP?':
        return String(this.celsius)
      case 'VOLT?':
        target.tampered = false
        return target.volts.toFixed(3)
      case 'OUT?':
        return target.on ? '1' : '0'
      case 'MEAS?': {
        const value = Number(((target.on ? target.volts : 0) + ++this.world.serial * 1e-6).toFixed(6))
        this.readings.push({ value, serial: this.world.serial, volts: target.volts, amps: target.amps })
        return value.toFixed(6)
      }
      case 'VOLT':
        Object.assign(target, { volts: Number(argument), recalledBy: null })
        return
      case 'CURR':
        if (Number(argument) > MAX_A) this.errors.push('-222,"Data out of range"')
        else target.amps = Number(argument)
        return
      case 'REM':
      case 'LOC':
        return
      case 'RCL':
        for (const each of this.channels) Object.assign(each, { volts: PRESET_V, recalledBy: sender })
        return
      case 'OUT':
        if (argument === 'ON') this.switchOn(target, sender)
        else if (this.habit !== 'deaf') Object.assign(target, { on: false, by: null })
        return
      default:
        throw new Error(`No unit knows ${word}.`)
    }
  }

  private say(text: string, delayMs: number) {
    const { clock } = this.world
    this.freeAtMs = Math.max(this.freeAtMs, clock.nowMs()) + delayMs
    clock.after(this.freeAtMs - clock.nowMs(), () => this.hear?.(text))
  }
}

export interface Port {
  unit: Unit | null
  /** The process that has it open or claimed. */
  holder: object | null
  /** The open link's ends. */
  link: { data(bytes: Buffer): void; lost(cause: string): void } | null
  /** Set when the unit behind an open link has been changed, and the link has not noticed. */
  swappedUnseen: boolean
}

export class World {
  serial = 0
  ovenChanges = 0
  onLine: (line: Line) => void = () => {}
  readonly supplies = ['A', 'B', 'C'].map((name) => new Unit(`ACME,PS2,${name}`, this, name))
  readonly channels = this.supplies.flatMap((unit) => unit.channels.map((each) => ({ unit, channel: each })))
  readonly otherModel = new Unit('ACME,PS9,D', this, 'D')
  readonly oven = new Unit('ACME,T1,T', this)
  /** Supply B begins on the shelf. */
  readonly ports: Record<string, Port> = {}

  constructor(readonly clock: TestClock) {
    const [a, , c] = this.supplies
    for (const [name, unit] of Object.entries({ P1: a, P2: c, P3: this.oven })) {
      this.ports[name] = { unit: null, holder: null, link: null, swappedUnseen: false }
      this.plug(name, unit)
    }
  }

  /** With `unseen`, only the cable behind the adapter is moved, so an open link stays open. */
  plug(name: string, unit: Unit | null, unseen = false) {
    const port = this.ports[name]
    for (const each of [port.unit, unit]) if (each) Object.assign(each, { hear: null, unsoundAtMs: this.clock.nowMs() })
    port.unit = unit
    if (unit) unit.hear = (text) => port.link?.data(Buffer.from(`${text}\n`))
    const { link } = port
    port.swappedUnseen = unseen && link !== null
    if (unseen) return
    port.link = null
    link?.lost('it was unplugged')
  }
}
