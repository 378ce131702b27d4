// A sandbox with no network, but for ports on its own loopback that this process serves.
import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, constants, openSync } from 'node:fs'
import { Server } from 'node:net'
import os from 'node:os'
import { StringDecoder } from 'node:string_decoder'
import { fence, type Mount } from './linux-sandbox'
import { openPtyPair } from './pty-pair'
import { onlyStdio, spawn } from './spawn'

export interface ServedPorts {
  ports: number[]
  /** Is given the server of each port, before the command starts. */
  listening(port: number, server: Server): void
}

export interface Offline extends ServedPorts {
  mounts: Mount[]
}

export interface Launched {
  pid: number
  /** Its exit code, or 128 plus the signal that ended it. */
  exited: Promise<number>
  write(text: string): void
  /** What bubblewrap has said of its sandbox. */
  report(): Promise<string>
}

/**
 * A socket belongs to the network in which it was made, whoever holds it. So this runs in the sandbox first, listens on
 * the ports there, and hands the sockets out. No relay stands between the command and Benchgate.
 */
const OPEN_PORTS = `
const ports = process.argv[1].split(',').map(Number)
for (const port of ports) {
  const server = require('node:net').createServer().listen(port, '127.0.0.1', () => process.send(port, server))
}
process.on('disconnect', () => process.exit(0))`

/** The script is constant. The command does not get the channel, which is descriptor 4. */
const THEN_RUN = [
  'ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= NODE_EXTRA_CA_CERTS= NODE_USE_ENV_PROXY= "$1" -e "$2" "$3" || exit 126',
  'shift 3',
  'unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE',
  'exec "$@" 4>&-',
].join('\n')

/** A command line that first opens the ports in its sandbox. Its descriptor 4 has to be an `ipc` channel. */
export function withPorts(argv: string[], ports: number[]): string[] {
  return ['/bin/sh', '-c', THEN_RUN, 'sh', process.execPath, OPEN_PORTS, ports.join(), ...argv]
}

/** Takes the servers that such a command line hands out. The set has the ports that have not come yet. */
export function receivePorts(child: ChildProcess, served: ServedPorts): Set<number> {
  const awaited = new Set(served.ports)
  child.on('message', (port, server) => {
    if (typeof port === 'number' && server instanceof Server && awaited.delete(port)) served.listening(port, server)
    if (awaited.size === 0 && child.connected) child.disconnect()
  })
  return awaited
}

export async function launchOffline(
  argv: string[],
  options: {
    cwd: string
    env: NodeJS.ProcessEnv
    terminal: { cols: number; rows: number }
    output(text: string): void
  },
  { mounts, ports, listening }: Offline,
): Promise<Launched> {
  const { cwd, env, terminal, output } = options
  const decoder = new StringDecoder()
  const pty = await openPtyPair((bytes) => output(decoder.write(bytes)), undefined, terminal)
  const tty = openSync(pty.path, constants.O_RDWR | constants.O_NOCTTY)
  const inside = withPorts(argv, ports)
  const stdio = onlyStdio([tty, tty, tty, 'pipe', 'ipc'])
  const child = spawn(fence(inside, mounts, cwd, true), { cwd, env: { ...env, TERM: 'dumb' }, stdio, detached: true })
  closeSync(tty)

  let report = ''
  child.stdio[3]?.on('data', (bytes) => (report += String(bytes)))
  const awaited = receivePorts(child, { ports, listening })
  const exited = once(child, 'exit')
    .then(async () => {
      await pty.drain()
      if (child.signalCode) return 128 + os.constants.signals[child.signalCode]
      // A sandbox that could not be made says nothing of the unit under test.
      return awaited.size > 0 ? 126 : (child.exitCode ?? 126)
    })
    .finally(pty.close)
  return {
    pid: child.pid ?? (await exited),
    exited,
    write: (text) => pty.write(Buffer.from(text)),
    report: async () => report,
  }
}
