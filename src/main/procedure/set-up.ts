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

  /** After something that may change the bench by design: a manual step, a command of the project's, a preset. */
  forget(): void {
    this.commands = []
  }

  note(command: Command, { permit }: Access): void {
    const { device, operation } = command
    const isLimited = limitedSettings(permit.grant, device).some((each) => each.operation === operation)
    const isSwitch = operation.class === 'actuate' && operation.values !== null
    const isKept = command.kind === 'set' && operation.readback !== null && (isLimited || isSwitch)
    this.commands = this.commands.filter(
      (each) => each.device !== device || (isKept && each.operation.readback !== operation.readback),
    )
    if (isKept && isSource(device) && !requestOf(command).towardsSafe) this.commands.push(command)
  }

  /** A setting that has moved comes before a switch that has. */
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
          found.push({ kind: operation.class === 'actuate' ? 'switch' : 'setting', message })
        })
      }
      for (const [receipt, device] of receipts) {
        const fault = await broker.verify(access, device, receipt)
        if (fault) throw fault
      }
    } catch (error) {
      if (!isDeviceFault(error)) throw error
      return { kind: 'setting', message: `The bench cannot be seen to be as it was set up. ${error.message}` }
    }
    return found.find(({ kind }) => kind === 'setting') ?? found[0] ?? null
  }
}
