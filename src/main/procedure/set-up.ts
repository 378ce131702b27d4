import { judge } from '../../shared/limit'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { isDeviceFault } from '../bench/measure'
import { limitedSettings, type SetCommand } from '../bench/settings'
import type { Drift } from '../gate/reading'
import { HOUSEKEEPING } from '../instruments/interpreters/value'
import type { Command, Device, Measure } from '../instruments/model'
import type { Receipt } from '../instruments/protocols/protocol'
import { confirms, parseReply, quote } from '../instruments/reply'
import { commandsIn, describeValue, nameOf, requestOf, wireOf } from '../instruments/wire'

const IF_MEANT = 'If that is meant, have this step measure it, and expect that.'

export const isSource = ({ safe }: Device): boolean =>
  commandsIn(safe).some(({ operation }) => operation.class === 'actuate')

/** What a run has set on its supplies and loads, to see after a reading that a reboot or a hand has not changed it. */
export class SetUp {
  private commands: SetCommand[] = []
  private beforeOperator: SetCommand[] = []
  private measures: Measure[] = []

  /** A step that tests a protection says so, by expecting the switch to read as open. */
  beginStep(measures: Measure[]): void {
    this.measures = measures
  }

  /** After a leased command, which may set up the bench in its own way. */
  forget(): void {
    this.commands = []
  }

  /** A manual step may ask for a change at the front panel. What moves from here on marks a reading, and voids none. */
  handToOperator(): void {
    this.beforeOperator = [...this.commands]
  }

  note(command: Command, { permit }: Access): void {
    const { device, operation } = command
    const isLimited = limitedSettings(permit.approval, device).some((each) => each.operation === operation)
    const isSwitch = operation.class === 'actuate' && operation.values !== null
    // A preset, a reset or a change of mode moves the settings by design.
    const leavesOthers = command.kind === 'set' && (isLimited || isSwitch || operation.unit !== '')
    this.commands = this.commands.filter(
      (each) => each.device !== device || (leavesOthers && each.operation.readback !== operation.readback),
    )
    const isKept = leavesOthers && operation.readback !== null && (isLimited || isSwitch)
    if (isKept && isSource(device) && !requestOf(command).towardsSafe) this.commands.push(command)
  }

  /** What a gated command has itself read back as changed, it knows of. It may be testing a protection. */
  noteGated(command: Command, reply: string | null, access: Access): void {
    const request = requestOf(command)
    if (command.operation.name === HOUSEKEEPING) return
    if (request.class !== 'read') return this.note(command, access)
    const { query } = wireOf(command)
    this.commands = this.commands.filter(
      ({ device, operation, value }) =>
        device !== command.device || operation.readback !== query || confirms(operation, value, reply ?? ''),
    )
  }

  private isExpected({ device, operation }: SetCommand, reply: string): boolean {
    return this.measures.some((each) => {
      const { limit } = each.check
      if (!limit || each.device !== device || wireOf(each).query !== operation.readback) return false
      return judge(parseReply(each.operation, reply, limit), limit).verdict === 'PASS'
    })
  }

  async drift(broker: Broker, access: Access, ifMeant: string = IF_MEANT): Promise<Drift | null> {
    if (!access.permit.approval.classes.includes('read')) return null
    const found: Drift[] = []
    const receipts = new Map<Receipt | null, Device>()
    try {
      for (const command of this.commands) {
        const { device, operation, value } = command
        await broker.execute(access, { kind: 'measure', device, operation }, (reply, receipt) => {
          receipts.set(receipt, device)
          if (confirms(operation, value, reply ?? '')) return
          if (this.isExpected(command, reply ?? '')) {
            this.commands = this.commands.filter((each) => each !== command)
            return
          }
          const moved = `${nameOf(command)} was set to ${describeValue(operation, value)}, but now reads back ${quote(reply ?? '')}.`
          const mayBeMeant = this.beforeOperator.includes(command)
          found.push({
            mayBeMeant,
            message: mayBeMeant ? moved : `${moved} ${ifMeant}`,
          })
        })
      }
      for (const [receipt, device] of receipts) {
        const fault = await broker.verify(access, device, receipt)
        if (fault) throw fault
      }
    } catch (error) {
      if (!isDeviceFault(error)) throw error
      const mayBeMeant = this.commands.every((command) => this.beforeOperator.includes(command))
      return { mayBeMeant, message: `The bench cannot be seen to be as it was set up. ${error.message}` }
    }
    return found.find(({ mayBeMeant }) => !mayBeMeant) ?? found[0] ?? null
  }
}
