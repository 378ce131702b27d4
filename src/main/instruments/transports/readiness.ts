import { access, constants } from 'node:fs/promises'
import type { BenchError } from '../../../shared/errors'
import { hasCode } from '../../system/files'
import { causeOf, listFault, openFault, type Target } from './faults'

const LIBRARIES = {
  serial: () => import('@serialport/bindings-cpp'),
  usb: () => import('usb'),
  // It loads its native part at the first call.
  hid: async () => (await import('node-hid')).getHidapiVersion(),
}

/** Why a transport's native module does not load, or null. */
export function libraryFault(transport: keyof typeof LIBRARIES): Promise<BenchError | null> {
  return LIBRARIES[transport]().then(
    () => null,
    (error: unknown) => listFault(transport, causeOf(error)),
  )
}

/** Why a unit's node could not be opened, going by its permissions alone. Windows has no such nodes. */
export async function accessFault(unit: Target): Promise<BenchError | null> {
  if (process.platform === 'win32' || !unit.path.startsWith('/')) return null
  return access(unit.path, constants.R_OK | constants.W_OK).then(
    () => null,
    (error: unknown) => openFault(unit, hasCode(error, 'ENOENT') ? 'it is not there' : causeOf(error)),
  )
}
