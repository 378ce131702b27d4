import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { isDeviceFault } from '../bench/measure'
import { limitedSettings, type SetCommand } from '../bench/settings'
import type { Drift } from '../gate/reading'
import type { Command, Device } from '../instruments/model'
import type { Receipt } from '../instruments/protocols/protocol'
import { confirms, quote } from '../instruments/reply'
import { commandsIn, describeValue, nameOf, requestOf } from '../instruments/wire'

const isSource = ({ safe }: Device): boolean => commandsIn(safe).some(({ operation }) => operation.class === 'actuate')

/** What a run has set on its supplies and loads, to see after a reading that a reboot or a hand has not changed it. */
export class SetUp {
  private commands: SetCommand[] = []
  private beforeOperator: SetCommand[] = []

  /** After a command of the project's, which may set up the bench in its own way. */
  forget(): void {
    this.commands = []
  }

  /** A manual step may ask for a change at the front panel. What moves from here on marks a reading, and voids none. */
  handToOperator(): void {
    this.beforeOperator = [...this.commands]
  }

  note(command: Command, { permit }: Access): void {
    const { device, operation } = command
    const isLimited = limitedSettings(permit.grant, device).some((each) => each.operation === operation)
    const isSwitch = operation.class === 'actuate' && operation.values !== null
    // A preset, a reset or a change of mode moves the settings by design.
    const leavesOthers = command.kind === 'set' && (isLimited || isSwitch || operation.unit !== '')
    this.commands = this.commands.filter(
      (each) => each.device !== device || (leavesOthers && each.operation.readback !== operation.readback),
    )
    const isKept = leavesOthers && operation.readback !== null && (isLimited || isSwitch)
    if (isKept && isSource(device) && !requestOf(command).towardsSafe) this.commands.push(command)
  }

  async drift(broker: Broker, access: Access): Promise<Drift | null> {
    if (!access.permit.grant.classes.includes('read')) return null
    const found: Drift[] = []
    const receipts = new Map<Receipt | null, Device>()
    try {
      for (const command of this.commands) {
        const { device, operation, value } = command
        await broker.execute(access, { kind: 'measure', device, operation }, (reply, receipt) => {
          receipts.set(receipt, device)
          if (confirms(operation, value, reply ?? '')) return
          const message = `${nameOf(command)} was set to ${describeValue(operation, value)}, but now reads back ${quote(reply ?? '')}.`
          found.push({ mayBeMeant: operation.class === 'actuate' || this.beforeOperator.includes(command), message })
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
