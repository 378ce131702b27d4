import { BenchError, toFailure } from '../../shared/errors'
import { within } from '../../shared/limit'
import type { Ending } from '../../shared/model/run'
import { type Approval, approvedDevice } from '../gate/approval'
import { actuationRefusal, breachAfter, modeChangeRefusal } from '../gate/settings'
import { roundedWithin } from '../instruments/counts'
import type { Command, Device } from '../instruments/model'
import { leavesMode, type Mode, modesForLimits, modesForReading } from '../instruments/modes'
import { OutOfStep, type Receipt } from '../instruments/protocols/protocol'
import { nameOf, requestOf, wireOf } from '../instruments/wire'
import type { Clock } from '../system/clock'
import { withDeadline } from '../system/time'
import type { Access } from './access'
import type { Connected } from './links'
import { type Ask, limitedSettings, readsAsOff, readSettings, requireConfirmed, requireModes } from './settings'

/** How long a failure waits to learn whether a link that is out of step caused it. The safe lists wait with it. */
export const DIAGNOSIS_MS = 100

export interface ExchangePorts {
  clock: Clock
  /** Whether Benchgate has switched the device on, or cannot say that it is off. */
  mayBeOn(): boolean
  /** Settles when the command may go: the device is armed, and the write is in the ledger. */
  prepare(): Promise<void>
  alarm(ending: Ending): void
  /** Has the next ending run its safe list. */
  foundOn(): void
}

/** The command that the gate is to judge: one whose value, once rounded to the device's steps, keeps to its limit. */
export function withinLimit(command: Command, approval: Approval): Command {
  if (command.kind !== 'set' || !command.operation.rounds || typeof command.value !== 'number') return command
  const { device, operation, value } = command
  const band = approvedDevice(approval, device.name)?.limits.find((each) => each.operation === operation.name)?.band
  return band && !requestOf(command).towardsSafe
    ? { ...command, value: roundedWithin(operation, value, band) }
    : command
}

/** One command on an open link, with the readbacks that hold the device to its limits before and after it. */
export class Exchange {
  private readonly receipts = new Set<Receipt>()

  constructor(
    private readonly connected: Connected,
    private readonly access: Access,
    private readonly device: Device,
    private readonly ports: ExchangePorts,
  ) {}

  /** The receipt of its replies, while that is still open. Throws if an earlier one of them has been voided. */
  get receipt(): Receipt | null {
    const receipts = [...this.receipts]
    const fault = receipts.find((each) => each.fault)?.fault
    if (fault) throw fault
    return receipts.find(({ open }) => open) ?? null
  }

  /** `restarts` says that the device is not expected to answer after it. */
  async carryOut(command: Command, restarts: boolean): Promise<string | null> {
    const request = requestOf(command)
    if (request.class === 'read') {
      const modes = modesForReading(command)
      if (modes.length) await this.diagnosed(() => requireModes(this.ask, this.device, modes, nameOf(command)))
      return this.transact(command)
    }
    if (this.access.permit.purpose === 'safe') return this.ports.prepare().then(() => this.transact(command))

    const switchesOn = request.class === 'actuate' && !request.towardsSafe
    if (switchesOn) await this.requireSettings(command).catch(this.leaveNothingOn)
    const readable = this.limited.filter(({ operation }) => operation.readback)
    const readsItself = readable.some(({ operation }) => operation === command.operation)
    if (!switchesOn && !request.towardsSafe)
      await this.requireModesWhileOn(command, readsItself).catch(this.leaveNothingOn)
    const mayChangeOthers = readable.length > 0 && !readsItself && !(request.towardsSafe && command.kind === 'set')
    const checks = mayChangeOthers && ((switchesOn && !restarts) || (await this.isOn()))
    await this.ports.prepare()
    this.connected.set.delete(command.operation.name)
    const reply = await this.transact(command).catch(async (error: unknown) => {
      if (checks || (readsItself && this.ports.mayBeOn())) await this.requireStillWithin(nameOf(command), error)
      throw error
    })
    if (checks) await this.requireStillWithin(nameOf(command))
    return reply
  }

  /** After something else on the link may have changed this device's settings. */
  async recheck(after: string): Promise<void> {
    const readable = this.limited.some(({ operation }) => operation.readback)
    if (readable && this.ports.mayBeOn()) await this.requireStillWithin(after)
  }

  private get limited(): ReturnType<typeof limitedSettings> {
    return limitedSettings(this.access.permit.approval, this.device)
  }

  private get modes(): Mode[] {
    const limited = this.limited.map(({ operation }) => operation.name)
    return modesForLimits(this.device, limited)
  }

  /** On an output that is on, a level or a change of mode takes effect at once, and no actuation follows to check it. */
  private async requireModesWhileOn(command: Command, setsLevel: boolean): Promise<void> {
    const { modes, device } = this
    const left = modes.find((mode) => leavesMode(mode, command))
    if (!(left || (setsLevel && modes.length > 0)) || !(await this.isOn())) return
    if (left) throw modeChangeRefusal(device.name, nameOf(command), left.next)
    const onceOff = modes.map((mode) => ({ ...mode, next: `It is on, so switch it off first. ${mode.next}` }))
    await this.diagnosed(() => requireModes(this.ask, device, onceOff))
  }

  /** An output that is refused for how it stands may have been on all along. The ending must not leave it so. */
  private readonly leaveNothingOn = async (error: unknown): Promise<never> => {
    const isRefusal = error instanceof BenchError && error.code === 'refused'
    // The refusal is the news, whatever becomes of this reading.
    if (isRefusal && (await this.isOn().catch(() => false))) this.ports.foundOn()
    throw error
  }

  private readonly ask: Ask = async (operation, query) => {
    const reply = await this.connected.protocol.query(operation, query, this.access.signal)
    this.keepReceipt()
    return reply
  }

  private keepReceipt(): void {
    const { receipt } = this.connected.protocol
    if (receipt.open) this.receipts.add(receipt)
  }

  private async transact(command: Command): Promise<string | null> {
    const { operation } = command
    const { send, query } = wireOf(command)
    const urgent = this.access.permit.purpose === 'safe'
    if (send.length) {
      await this.connected.protocol.send(operation, send, this.access.signal, !urgent)
      if (!urgent) this.keepReceipt()
    }
    if (command.kind !== 'set') return query === null ? null : this.ask(operation, query)
    // A safe list's settings are read back once all of them have gone out.
    if (urgent) return null
    const reply = query === null ? null : await this.ask(operation, query)
    if (reply !== null) await this.diagnosed(async () => requireConfirmed(command, reply))
    const band = this.limited.find((setting) => setting.operation === operation)?.band
    const { value } = command
    if (band && typeof value === 'number' && within(band, value)) this.connected.set.set(operation.name, value)
    return reply
  }

  /** Where a reply makes no sense because the link is out of step, that is the error. */
  private async diagnosed<T>(read: () => Promise<T>): Promise<T> {
    try {
      return await read()
    } catch (error) {
      const { protocol } = this.connected
      if (!protocol.inStep) throw error
      // Whatever this finds is in the receipt.
      await withDeadline(DIAGNOSIS_MS, this.access.signal, this.ports.clock, (signal) => protocol.verify(signal)).catch(
        () => {},
      )
      throw [...this.receipts].find(({ fault }) => fault instanceof OutOfStep)?.fault ?? error
    }
  }

  /** The limited settings, over a link that was then seen to be in step with the same unit. */
  private async verifiedSettings(): ReturnType<typeof readSettings> {
    const { protocol, set } = this.connected
    const settings = await this.diagnosed(async () => {
      await requireModes(this.ask, this.device, this.modes)
      return readSettings(this.ask, this.access.permit.approval, this.device, set)
    })
    await protocol.verify(this.access.signal)
    const fault = [...this.receipts].find((each) => each.fault)?.fault
    if (fault) throw fault
    return settings
  }

  /** Throws unless this device may come on by that command. */
  async requireSettings(command: Command): Promise<void> {
    // What was set just before is verified with it.
    this.keepReceipt()
    const refusal = actuationRefusal(await this.verifiedSettings(), nameOf(command))
    if (refusal) throw refusal
  }

  private async isOn(): Promise<boolean> {
    return this.ports.mayBeOn() || (await readsAsOff(this.ask, this.device)) === false
  }

  /** With the output on, a setting that is outside its limit, or cannot be read, runs the safe lists. */
  private async requireStillWithin(after: string, failure?: unknown): Promise<void> {
    try {
      // A device that has just been silent is not asked again before the safe lists.
      if (failure && !this.connected.protocol.inStep) throw failure
      const breach = breachAfter(await this.verifiedSettings(), after)
      if (breach) throw breach
    } catch (error) {
      if (this.access.signal.aborted) throw error
      const { code, message, next } = toFailure(error)
      const cause = code === 'refused' ? 'refused' : 'failed'
      const unread =
        cause === 'failed' ? ` So the limits of ${this.device.name} cannot be checked, with its output on.` : ''
      this.ports.alarm({ cause, detail: `${message}${unread} ${next}`.trim() })
      throw error instanceof BenchError ? error : BenchError.from(toFailure(error))
    }
  }
}
