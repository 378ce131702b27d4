import { alsoOf, type Connection, isOnLan, isPlugged, lanAddress, lanResource, type Selector } from '../connection'
import { matches, notPluggedIn, type Sighting, socketOf } from '../units'
import { listAll, realAddress, sight } from '.'
import { nodesIn, usbPlaceOf } from './linux-sysfs'

/** Where the project's own code finds a device. */
export interface Whereabouts {
  /** What a session holds against other workspaces. */
  address: string
  /** A serial port's or HID device's path, or its name on the network. */
  port: string | null
  /** Its device nodes, on Linux. */
  nodes: string[]
}

/** The other ports of a serial adapter lead to other devices, so they are left out. */
async function nodesOf({ transport, path, position }: Sighting): Promise<string[]> {
  if (process.platform !== 'linux') return []
  const place = position ?? (await usbPlaceOf('tty', path))?.position
  const classes = ['hidraw', 'usbmisc', ...(transport === 'serial' ? [] : ['tty'])]
  return [path, ...(place ? await nodesIn(socketOf(place), classes) : [])]
}

async function unitsMatching(selectors: Selector[]): Promise<Sighting[]> {
  if (selectors.length === 0) return []
  const real = await Promise.all(
    selectors.map(async (each) => ({ ...each, path: each.path && (await realAddress(each.path)) })),
  )
  return (await listAll()).units.filter((unit) => real.some((selector) => matches(selector, unit)))
}

/** Opens nothing. A device that is in its bootloader is found by its `also`. */
export async function whereIs(name: string, connection: Connection, key: string): Promise<Whereabouts> {
  const listed = isPlugged(connection) && !isOnLan(connection)
  const own = listed ? await sight(name, connection, key) : null
  const others = await unitsMatching(alsoOf(connection))
  const nodes = [...new Set((await Promise.all([...(own ? [own] : []), ...others].map(nodesOf))).flat())]
  if (isOnLan(connection)) return { address: lanAddress(connection), port: lanResource(connection), nodes }
  if (!listed) return { address: `${connection.kind} ${name}`, port: null, nodes }
  const unit = own ?? others.find(({ transport }) => transport === connection.kind) ?? others[0]
  if (!unit) throw notPluggedIn(name, key)
  return { address: unit.path, port: unit.transport === 'usb' ? null : unit.path, nodes }
}
