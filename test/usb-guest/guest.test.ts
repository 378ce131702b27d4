import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { createServer } from 'node:net'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { build } from 'vite'
import { beforeAll, describe, expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { needs } from '../support/needs'
import { answer } from '../transports/gate'
import { SCENARIOS } from './scenarios'

const CACHE = path.join(ROOT, '.cache', 'guest')
const GUEST_DEADLINE_S = 600

/** The far end of QEMU's FTDI adapter. Closing the socket unplugs it. */
async function serveFtdi(received: string[]) {
  const server = createServer((socket) => {
    socket.on('error', () => {})
    createInterface(socket).on('line', (line) => {
      received.push(line)
      if (answer(line)) socket.write(`${answer(line)}\n`)
      if (line === 'STREAM THEN UNPLUG') socket.end('3.30\n'.repeat(2000))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server
}

/** One file loads much faster under emulation than many. */
async function bundle() {
  await build({
    ...{ root: ROOT, configFile: false, logLevel: 'error' },
    ssr: { noExternal: true, external: ['serialport', '@serialport/bindings-cpp', 'usb', 'node-hid'] },
    build: { ssr: 'test/usb-guest/main.ts', outDir: path.join(CACHE, 'scenarios'), target: 'node20' },
  })
  return path.join(CACHE, 'scenarios', 'main.js')
}

describe(...needs('on a real USB stack', 'usbGuest'), () => {
  const ftdiReceived: string[] = []
  let outcomes = new Map<string, string>()
  let complaints = ''

  beforeAll(
    async () => {
      const ftdi = await serveFtdi(ftdiReceived)
      const chardev = `socket,id=ftdi,host=127.0.0.1,port=${ftdi.address().port}`
      const options = [
        ...['--cache', CACHE, '--timeout', String(GUEST_DEADLINE_S), '--env', 'UV_THREADPOOL_SIZE=16'],
        // Some builds of Node keep their libraries beside its bin folder.
        ...[path.join(ROOT, 'node_modules'), path.resolve(process.execPath, '..', '..')].flatMap((folder) => [
          '--share',
          realpathSync(folder),
        ]),
        ...['-chardev', chardev, '-device', 'usb-serial,chardev=ftdi,serial=F1'].flatMap((word) => ['--qemu', word]),
      ]
      // The first process of a PID namespace cannot kill itself, so a shell is that process.
      const command = ['sh', '-c', '"$@"; true', 'sh', process.execPath, await bundle()]
      const { stdout, stderr } = await execa(
        path.join(import.meta.dirname, 'usb-guest'),
        [...options, '--', ...command],
        {
          ...{
            cwd: ROOT,
            reject: false,
            lines: true,
            extendEnv: false,
            env: { PATH: process.env.PATH },
          },
        },
      )
      ftdi.close()
      outcomes = new Map(stdout.map((line) => JSON.parse(line)))
      complaints = stderr.join('\n')
    },
    (GUEST_DEADLINE_S + 300) * 1000,
  )

  test.for(Object.keys(SCENARIOS))('%s', (title) => {
    const outcome = outcomes.get(title) ?? `The guest did not get this far.\n${complaints}`
    expect(outcome, outcome).toBe('passed')
  })

  test('the instrument on the FTDI port received only what it was sent', () => {
    expect(ftdiReceived).toEqual(['*IDN?', '*IDN?', 'MEAS:VOLT?', '*IDN?', 'STREAM THEN UNPLUG'])
  })
})
