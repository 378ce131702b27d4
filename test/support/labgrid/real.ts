// The real coordinator, exporter and ser2net, with labgrid-client as the second user. Only inside scripts/labgrid.js.
import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { stringify } from 'yaml'
import { farEnd } from '../far-end'
import { EXPORTER, matchesOf, type Lab, type LabSpec } from './lab'

const KILLED = 'The test killed the coordinator'
const WAIT_MS = 100_000

/** A pty whose far end is a mock on a TCP port. */
function ptyTo(port: number) {
  const connect = () => {
    const made = net.connect({ host: '127.0.0.1', port, noDelay: true })
    return made.on('data', (bytes) => pty.write(bytes)).on('error', () => made.destroy())
  }
  let socket = connect()
  const pty = farEnd((bytes) => (socket.destroyed ? (socket = connect()) : socket).write(bytes))
  execFileSync('stty', ['-F', pty.path, 'raw', '-echo'])
  return { path: pty.path, close: () => (socket.destroy(), pty.close()) }
}

/** With its process group, which holds an exporter's ser2net processes. */
async function kill(child: ChildProcess) {
  if (child.exitCode !== null || child.signalCode !== null) return
  process.kill(-child.pid, 'SIGKILL')
  await once(child, 'exit')
}

export async function realLabgrid(spec: LabSpec) {
  const home = process.env.BENCHGATE_LABGRID
  if (!home) throw new Error('Run this through "npm run test:labgrid", which makes its network namespace.')
  const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-labgrid-'))
  const python = path.join(home, 'py/bin/python')
  const program = (name: string) => path.join(home, `root/usr/bin/labgrid-${name}`)
  const env = {
    PATH: '/usr/sbin:/usr/bin:/sbin:/bin',
    HOME: folder,
    PYTHONPATH: path.join(home, 'root/usr/lib/python3/dist-packages'),
    PYTHONUNBUFFERED: '1',
  }
  const logFile = (name: string) => path.join(folder, `${name}.log`)
  const output = (name: 'coordinator' | 'exporter') => readFileSync(logFile(name), 'utf8')
  const sinceStart = () => output('coordinator').split(KILLED).at(-1)

  function launch(name: string, ...args: string[]) {
    const out = openSync(logFile(name), 'a')
    const child = spawn(python, [program(name), ...args], {
      cwd: folder,
      env,
      stdio: ['ignore', out, out],
      detached: true,
    })
    closeSync(out)
    return child
  }

  async function until<T>(name: 'coordinator' | 'exporter', look: () => T | Promise<T>) {
    for (const deadline = performance.now() + WAIT_MS; performance.now() < deadline; await sleep(50)) {
      const found = await look()
      if (found) return found
    }
    throw new Error(`labgrid's ${name} kept the test waiting:\n${output(name)}`)
  }

  /** Runs labgrid-client, and gives what it printed. */
  async function client(args: string[], user = 'elsewhere/other') {
    const [LG_HOSTNAME, LG_USERNAME] = user.split('/')
    const options = { cwd: folder, env: { ...env, LG_COORDINATOR: address, LG_HOSTNAME, LG_USERNAME } }
    return (await promisify(execFile)(python, [program('client'), ...args], options)).stdout
  }

  const ptys: ReturnType<typeof ptyTo>[] = []
  const exported: Record<string, Record<string, object>> = {}
  const places: Record<string, object> = {}
  for (const [place, { resources = {}, ...rest }] of Object.entries(spec)) {
    places[place] = { ...rest, matches: matchesOf(place, rest) }
    exported[place] = {}
    for (const [name, at] of Object.entries(resources)) {
      if ('serial' in at) ptys.push(ptyTo(at.serial))
      exported[place][name] =
        'serial' in at
          ? { cls: 'RawSerialPort', port: ptys.at(-1).path, speed: 115200 }
          : { cls: 'NetworkService', address: '127.0.0.1', port: at.service, username: 'none' }
    }
  }
  writeFileSync(path.join(folder, 'places.yaml'), stringify(places, { version: '1.1' }))
  writeFileSync(path.join(folder, 'exporter.yaml'), stringify(exported, { version: '1.1' }))

  let address = '127.0.0.1:0'
  let coordinator: ChildProcess
  let exporter: ChildProcess

  async function start() {
    coordinator = launch('coordinator', '-l', address)
    address = await until('coordinator', () => /^listening on (\S+)$/m.exec(sinceStart())?.[1])
    exporter = launch('exporter', '-c', address, '-n', EXPORTER, '--hostname', '127.0.0.1', 'exporter.yaml')
    await until('exporter', () => sinceStart().includes('exporter connected'))
    const count = Object.values(exported).flatMap(Object.keys).length
    await until('exporter', async () => (await client(['resources'])).split(`${EXPORTER}/`).length > count)
  }

  /** From the coordinator's own output, which it writes before it answers a call. */
  function history() {
    const log: string[] = []
    const holders = new Map<string, string>()
    for (const line of output('coordinator').split('\n')) {
      const [, place, user] = /^(\S+): place (?:released|acquired by (.+))$/.exec(line) ?? []
      if (line === KILLED) holders.clear()
      if (!place) continue
      log.push(user ? `acquire ${place} ${user}` : `release ${place} ${holders.get(place)}`)
      holders.set(place, user)
    }
    return { log, holders }
  }

  async function close() {
    await Promise.all([exporter, coordinator].filter(Boolean).map(kill))
    ptys.splice(0).forEach((pty) => pty.close())
    rmSync(folder, { recursive: true, force: true })
  }

  await start().catch(async (error) => {
    await close()
    throw error
  })

  const lab: Lab = {
    address,
    get log() {
      return history().log
    },
    holderOf: (place) => history().holders.get(place) ?? null,
    async take(place, user) {
      await client(['-p', place, 'acquire', '--allow-unmatched'], user)
    },
    async kick(place) {
      await client(['-p', place, 'release', '--kick'])
    },
    async queue() {
      const each = (await client(['reservations'])).split(/^Reservation /m)
      return each
        .filter((text) => text.includes('state: waiting'))
        .map((text) => ({
          owner: /owner: (.+)/.exec(text)[1],
          tags: Object.fromEntries([...text.matchAll(/(\S+)=(\S+)/g)].map(([, key, value]) => [key, value])),
        }))
    },
    freeze() {
      coordinator.kill('SIGSTOP')
    },
    async stop() {
      await kill(coordinator)
      await until('exporter', () => exporter.exitCode !== null || exporter.signalCode !== null)
      appendFileSync(logFile('coordinator'), `\n${KILLED}\n`)
    },
    start,
    close,
  }
  return Object.assign(lab, { client, output, killExporter: () => kill(exporter) })
}
