import { createWriteStream } from 'node:fs'
import { finished } from 'node:stream/promises'
import { stringify } from 'csv-stringify/sync'
import type { Connect } from '../../instruments/transports/link'
import { openPtyPair } from '../../system/pty-pair'
import { atMost } from '../../system/time'

const DRAIN_MS = 1000

export interface Tap {
  /** The pty that the command opens in place of the port. */
  path: string
  close(): Promise<void>
}

/** Stands between a command and its device, and saves both directions with their times. */
export async function openTap(connect: Connect, file: string): Promise<Tap> {
  const log = createWriteStream(file).on('error', () => {})
  const row = (cells: string[]): void => void log.write(stringify([cells], { escape_formulas: true }))
  const save = (direction: string, bytes: Buffer): void =>
    row([
      new Date().toISOString(),
      direction,
      bytes.toString('hex').replace(/..(?!$)/g, '$& '),
      JSON.stringify(bytes.toString('latin1')),
    ])
  row(['time', 'direction', 'hex', 'text'])

  let sending = Promise.resolve()
  const pty = await openPtyPair((bytes) => {
    save('to device', bytes)
    sending = sending.then(() => link.write(bytes)).catch(() => pty.close())
  })
  const data = (bytes: Buffer): void => {
    save('from device', bytes)
    pty.write(bytes)
  }
  const link = await connect({ data, lost: () => pty.close() }).catch((error: unknown) => {
    pty.close()
    log.end()
    throw error
  })
  return {
    path: pty.path,
    close: async () => {
      // A command's last words are often what switches its device off.
      await pty.drain()
      pty.close()
      await atMost(DRAIN_MS, sending)
      await link.close()
      await finished(log.end()).catch(() => {})
    },
  }
}
