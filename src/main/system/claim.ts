import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { rm } from 'node:fs/promises'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { hasCode, readText, writeAtomic } from './files'
import { withLock } from './lock'

const holderSchema = z.object({
  version: z.literal(1),
  pid: z.int(),
  address: z.string(),
  /** What a client shows to prove that it could read this file. */
  token: z.string(),
  label: z.string(),
})
export type Holder = z.infer<typeof holderSchema>

/** A socket's path has at most 103 bytes on macOS, whose temporary folder takes 56. A path in the station can be longer. */
export function newAddress(folder: string = os.tmpdir(), system: string = process.platform): string {
  const name = randomBytes(8).toString('hex')
  return system === 'win32' ? `\\\\.\\pipe\\benchgate-${name}` : path.join(folder, `bg-${name}.sock`)
}

export async function connectTo({ address }: Pick<Holder, 'address'>): Promise<net.Socket | null> {
  const socket = net.connect(address)
  try {
    await once(socket, 'connect')
    return socket.on('error', () => {})
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ECONNRESET')) return null
    throw error
  }
}

/** A claim is written in one step, so one that cannot be read was left by a power cut, and nobody holds it. */
async function readHolder(file: string): Promise<Holder | null> {
  const text = await readText(file)
  try {
    return text === null ? null : holderSchema.parse(JSON.parse(text))
  } catch {
    return null
  }
}

/** The live process that holds a claim. It is known by its socket, which dies with it, as a pid does not. */
export async function holderOf(file: string): Promise<Holder | null> {
  const holder = await readHolder(file)
  const socket = holder && (await connectTo(holder))
  socket?.destroy()
  return socket ? holder : null
}

/** Takes what the file stands for until it is released or this process dies, or says who holds it. */
export function claim(
  file: string,
  label: string,
  accept: (socket: net.Socket, token: string) => void = (socket) => socket.destroy(),
): Promise<{ release(): Promise<void> } | { holder: Holder }> {
  return withLock(file, async () => {
    const holder = await holderOf(file)
    if (holder) return { holder }
    const dead = await readHolder(file)
    if (dead && process.platform !== 'win32') await rm(dead.address, { force: true })

    const mine: Holder = {
      version: 1,
      pid: process.pid,
      address: newAddress(),
      token: randomBytes(24).toString('hex'),
      label,
    }
    const server = net.createServer((socket) =>
      accept(
        socket.on('error', () => {}),
        mine.token,
      ),
    )
    await once(server.listen(mine.address).unref(), 'listening')
    await writeAtomic(file, JSON.stringify(mine), 0o600)
    const release = async (): Promise<void> => {
      // The file goes first: once the socket has closed, it may be somebody else's.
      await rm(file, { force: true }).catch(() => {})
      server.close()
    }
    return { release }
  })
}
