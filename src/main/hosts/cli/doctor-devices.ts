import { lookup } from 'node:dns/promises'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { toFailure } from '../../../shared/errors'
import { accessFault, libraryFault, listUnits } from '../../instruments/discovery'
import {
  describeConnection,
  isOnLan,
  isPlugged,
  type LanConnection,
  type ListedConnection,
} from '../../instruments/connection'
import type { Device } from '../../instruments/model'
import { parseSetup, type Setup } from '../../instruments/setup'
import { readSetupText } from '../../instruments/setup-files'
import { isPartFor, matches } from '../../instruments/units'
import { readText } from '../../system/files'
import type { Context } from './context'
import { type Check, failed, type Finding, good, warning } from './doctor-finding'
import { lookAtPlaces } from './look-at-places'

const RULES = '70-benchgate-instruments.rules'
const LINUX = process.platform === 'linux'

const hasRule = (): boolean => ['/etc', '/usr/lib'].some((top) => existsSync(`${top}/udev/rules.d/${RULES}`))

/** Its native module loads, with the system's libraries, and what is plugged in can be listed. */
function checkTransport(transport: ListedConnection['kind']): Check {
  return async () => {
    const fault = await libraryFault(transport)
    if (fault) return failed(fault)
    return good(`Its native module loads. Listed: ${(await listUnits(transport)).length}.`)
  }
}

export const checkSerial = checkTransport('serial')
export const checkUsb = checkTransport('usb')
export const checkHid = checkTransport('hid')

export const checkTerminal: Check = () =>
  import('@lydell/node-pty').then(
    () => good('The native module for leased commands loads.'),
    (error: unknown) => {
      const message = `Leased commands cannot run: ${toFailure(error).message.split('\n')[0]}`
      return failed({ message, next: 'Install Benchgate again, with its optional dependencies.' })
    },
  )

async function isInSerialGroup(): Promise<boolean> {
  const groups = [...((await readText('/etc/group')) ?? '').matchAll(/^(?:dialout|uucp):[^:]*:(\d+):/gm)]
  return groups.some(([, id]) => process.getgroups?.().includes(Number(id)))
}

/** The USB serial ports that are plugged in, or with none, whether one would open. */
export const checkPorts: Check = async () => {
  if (!LINUX) return []
  const ports = (await listUnits('serial').catch(() => [])).filter(({ id }) => id)
  const faults = (await Promise.all(ports.map((port) => accessFault({ ...port, transport: 'serial' })))).filter(
    (fault) => fault !== null,
  )
  if (faults.length) return faults.map(({ message, next }) => warning(message, next))
  if (ports.length) return good(`You may open ${ports.map(({ path }) => path).join(', ')}.`)
  if (process.getuid?.() === 0 || hasRule() || (await isInSerialGroup())) return good('You may open serial ports.')
  const fix = 'sudo usermod -aG dialout $USER (uucp on Arch), then log in again.'
  return warning('You are not in the group that owns serial ports.', fix)
}

export const checkUdevRule: Check = async ({ resources }) => {
  if (!LINUX) return []
  if (hasRule()) return good(`${RULES} is installed.`)
  const fix = `sudo cp "${path.join(resources, 'udev', RULES)}" /etc/udev/rules.d/, then replug them.`
  return warning("Without Benchgate's udev rule, USBTMC instruments may open only for root.", fix)
}

/** Only its name is looked up: to connect could take the instrument from whoever is using it. */
async function inspectOnLan({ name, profile }: Device, connection: LanConnection): Promise<Finding> {
  if (!(await lookup(connection.host).catch(() => null))) {
    return warning(
      `${name}: this network does not know ${connection.host}.`,
      'Check its spelling, or give its IP address.',
    )
  }
  if (connection.kind === 'tcp' && connection.port === 502 && profile?.protocol === 'modbus-rtu') {
    return warning(
      `${name} sends RTU frames to port 502, where Modbus TCP is usual.`,
      'Write modbus-tcp in place of tcp.',
    )
  }
  return good(`${name} is at ${describeConnection(connection)}. It was not contacted.`)
}

/** The coordinator is asked for its places. None is acquired, and no resource is contacted. */
async function inspectPlaces(context: Context, setup: Setup): Promise<Finding[]> {
  const devices = setup.devices.filter(({ connection }) => connection.kind === 'labgrid')
  if (!setup.labgrid || devices.length === 0) return []
  try {
    const { misfits } = await lookAtPlaces(context, setup, setup.labgrid.coordinator)
    return misfits.length
      ? misfits.map((misfit) => (misfit.everywhere ? failed(misfit) : warning(misfit.message, misfit.next)))
      : devices.map(({ name, connection }) => good(`${name} is ${describeConnection(connection)}.`))
  } catch (error) {
    return [failed(toFailure(error))]
  }
}

/** Each of the workspace's devices is plugged in and you may open it, or this network or labgrid knows it. */
export const checkBench: Check = async (context) => {
  const { folder, resources } = context
  if (!existsSync(folder)) return failed({ message: `${folder} is not a folder.`, next: "Give a project's folder." })
  const setup = parseSetup(await readSetupText(folder, resources))
  const { devices, text } = setup
  if (!text.bench) return []
  const inspect = async (name: string, connection: ListedConnection): Promise<Finding> => {
    const { kind: transport, path: given, id = null } = connection
    const units = await listUnits(transport).catch(() => [])
    // Ptys and links are never listed.
    const unlisted = given?.startsWith('/') && existsSync(given) ? { transport, path: given, id } : null
    const unit = units.find((each) => isPartFor(connection, each) && matches(connection, each)) ?? unlisted
    if (!unit)
      return warning(`${name} is not plugged in.`, 'Plug it in, or compare bench.yaml with `benchgate devices`.')
    const fault = await accessFault({ ...unit, transport })
    return fault
      ? failed({ message: `${name}: ${fault.message}`, next: fault.next })
      : good(`${name} is at ${unit.path}.`)
  }
  const found = devices.flatMap((device): (Finding | Promise<Finding>)[] => {
    const { name, connection } = device
    if (isOnLan(connection)) return [inspectOnLan(device, connection)]
    return isPlugged(connection) ? [inspect(name, connection)] : []
  })
  const all = (await Promise.all([...found, inspectPlaces(context, setup)])).flat()
  return all.length ? all : good('bench.yaml reads, and names no device that Benchgate opens.')
}
