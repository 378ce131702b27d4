import { BenchError, toFailure } from '../../../shared/errors'
import type { SerialConnection } from '../connection'
import type { Sighting } from '../units'
import type { Link, LinkEvents } from './link'
import { usbPlaceOf } from './linux-sysfs'

/** serialport misses an unplug while data flows, and spins; asking the port for its baud rate does not. */
const WATCHDOG_MS = 200
const READ_BYTES = 65_536

export async function listSerial(): Promise<Sighting[]> {
  const { SerialPort } = await import('serialport')
  const ports = await SerialPort.list().catch((error: unknown) => {
    const next = process.platform === 'linux' ? 'Install the udev package.' : 'Check the serial drivers.'
    throw new BenchError('device', `Serial ports cannot be listed: ${toFailure(error).message}.`, next)
  })
  return Promise.all(
    ports.map(async ({ path, vendorId, productId, serialNumber, manufacturer, locationId }) => ({
      transport: 'serial',
      path,
      label: manufacturer ?? 'Serial port',
      id: vendorId && productId ? `${vendorId}:${productId}`.toLowerCase() : null,
      serialNumber: serialNumber ?? null,
      ...((await usbPlaceOf('tty', path)) ?? { position: locationId ?? null, plug: null }),
    })),
  )
}

function openFault(path: string, cause: string): BenchError {
  if (/lock|busy|access denied/i.test(cause)) {
    return new BenchError('device', `${path} is in use by another program.`, 'Close that program, then try again.')
  }
  if (/permission denied/i.test(cause)) {
    const next = 'Add yourself to the group that owns it (dialout, or uucp), then log in again.'
    return new BenchError('device', `You may not open ${path}.`, next)
  }
  return new BenchError('device', `${path} cannot be opened: ${cause}.`, 'Check the cable, and the port in bench.yaml.')
}

/** Uses the binding directly: the stream on top of it queues a write to a closed port, and sends it at the next open. */
export async function openSerial({ baud }: SerialConnection, path: string, events: LinkEvents): Promise<Link> {
  const { autoDetect } = await import('@serialport/bindings-cpp')
  const port = await autoDetect()
    .open({ path, baudRate: baud })
    .catch((error: unknown) => Promise.reject(openFault(path, toFailure(error).message)))

  let closing: Promise<void> | null = null
  const close = (): Promise<void> => {
    clearInterval(watchdog)
    return (closing ??= port.close().catch(() => {}))
  }
  const lose = (error: unknown): void => {
    if (closing) return
    void close()
    events.lost(toFailure(error).message)
  }
  // macOS has no getBaudRate.
  const probe = (): Promise<unknown> => (process.platform === 'darwin' ? Promise.resolve() : port.getBaudRate())
  const watchdog = setInterval(() => void probe().catch(lose), WATCHDOG_MS)

  const pump = async (): Promise<void> => {
    const buffer = Buffer.allocUnsafe(READ_BYTES)
    while (!closing) {
      const { bytesRead } = await port.read(buffer, 0, READ_BYTES)
      if (!closing) events.data(Buffer.from(buffer.subarray(0, bytesRead)))
    }
  }
  pump().catch(lose)

  return {
    close,
    write: (bytes) =>
      port.write(bytes).catch((error: unknown) => {
        lose(error)
        throw error
      }),
  }
}
