import { BenchError } from '../../../shared/errors'
import type { UsbConnection } from '../connection'
import { driverOf } from './linux-sysfs'
import { configurationOf, type Endpoint, type Interface, type Setting } from './usb-configuration'
import { positionOf, type UsbDevice } from './usb-devices'

export interface Choice {
  number: number
  alternate: number
  usbtmc: boolean
  in: Endpoint | null
  out: Endpoint | null
}

/** USBTMC 1.0, table 43. */
const isUsbtmc = ({ interfaceClass, interfaceSubclass }: Setting): boolean =>
  interfaceClass === 0xfe && interfaceSubclass === 3

function endpointOf({ endpoints }: Setting, direction: 'in' | 'out', named?: number | 'none'): Endpoint | null {
  const usable = endpoints.filter((each) => each.direction === direction && each.type !== 'isochronous')
  if (named !== undefined) return usable.find(({ endpointNumber }) => endpointNumber === named) ?? null
  return usable.find(({ type }) => type === 'bulk') ?? usable[0] ?? null
}

/** Of the interfaces that have all that bench.yaml names: a USBTMC one, or else the first with most to talk through. */
function chooseInterface(connection: UsbConnection, interfaces: Interface[]): Choice {
  const choices = interfaces.flatMap(({ interfaceNumber, alternates }) =>
    alternates.map((setting) => ({
      number: interfaceNumber,
      alternate: setting.alternateSetting,
      usbtmc: connection.usbtmc ?? isUsbtmc(setting),
      in: endpointOf(setting, 'in', connection.in),
      out: endpointOf(setting, 'out', connection.out),
    })),
  )
  const fits = (choice: Choice): boolean =>
    (connection.interface ?? choice.number) === choice.number &&
    (connection.alternate ?? choice.alternate) === choice.alternate &&
    (['in', 'out'] as const).every((way) => choice[way] || (typeof connection[way] !== 'number' && !choice.usbtmc))
  const worth = (choice: Choice): number => [choice.usbtmc, choice.in, choice.out].filter(Boolean).length
  const [best] = choices.filter(fits).sort((a, b) => worth(b) - worth(a))
  if (best) return best
  const offered = interfaces.map(({ interfaceNumber, alternates }) => {
    const ends = alternates.flatMap(({ endpoints }) => endpoints.map((end) => `${end.direction} ${end.endpointNumber}`))
    return `interface ${interfaceNumber} (${[...new Set(ends)].join(', ') || 'no endpoints'})`
  })
  const message = 'The USB device has no interface with the endpoints that bench.yaml asks for.'
  throw new BenchError('device', message, `It has ${offered.join(', ')}.`)
}

/** Opens a device and takes one interface from the kernel's driver. `release` gives it back. */
export async function claim(
  device: UsbDevice,
  connection: UsbConnection,
): Promise<Choice & { release(): Promise<void> }> {
  const undo: (() => Promise<void>)[] = []
  const release = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step().catch(() => {})
  }
  try {
    await device.open()
    undo.push(() => device.close())
    const { configurationValue, interfaces } = await configurationOf(device, connection.interface ?? 0)
    const choice = chooseInterface(connection, interfaces)
    const driver = await driverOf(positionOf(device), configurationValue, choice.number)
    // Detaching `usbfs` would take the device from another program. The claim says that it is busy.
    if (driver && driver !== 'usbfs') {
      await device.detachKernelDriver(choice.number)
      undo.push(() => device.attachKernelDriver(choice.number))
    }
    await device.claimInterface(choice.number)
    undo.push(() => device.releaseInterface(choice.number))
    if (choice.alternate !== 0) await device.selectAlternateInterface(choice.number, choice.alternate)
    return { ...choice, release }
  } catch (error) {
    await release()
    throw error
  }
}
