import { execFile } from 'node:child_process'
import {
  constants,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  symlinkSync,
  write,
  writeFileSync,
  writeSync,
} from 'node:fs'
import { open, writeFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { nominateNow } from '../../src/main/instruments/discovery'
import { answer, until } from '../transports/gate'

export const run = async (program: string, ...args: string[]) => (await promisify(execFile)(program, args)).stdout

/** What is undone after each scenario, last first. */
export const cleanups: (() => unknown)[] = []
let made = 0

/** Gives all that can be read from a node without waiting. */
function reader(node: string) {
  const fd = openSync(node, constants.O_RDWR | constants.O_NONBLOCK | constants.O_NOCTTY)
  const next = () => {
    const buffer = Buffer.alloc(4096)
    try {
      return buffer.subarray(0, readSync(fd, buffer))
    } catch {
      return Buffer.alloc(0)
    }
  }
  return { fd, next }
}

function poll(node: string, heard: (bytes: Buffer) => void) {
  const { fd, next } = reader(node)
  const timer = setInterval(() => {
    const bytes = next()
    if (bytes.length) heard(bytes)
  }, 15)
  cleanups.push(() => clearInterval(timer))
  return fd
}

/** A device made of the kernel's gadget functions, each given as its kind and its attributes. */
function gadget(id: string, serial: string, functions: [string, Record<string, string | Buffer>?][]) {
  const [product, vendor = '1209'] = id.split(':').reverse()
  const name = `g${++made}`
  const root = `/sys/kernel/config/usb_gadget/${name}`
  for (const folder of ['strings/0x409', 'configs/c.1']) mkdirSync(`${root}/${folder}`, { recursive: true })
  const facts = { idVendor: `0x${vendor}`, idProduct: `0x${product}`, 'strings/0x409/serialnumber': serial }
  for (const [file, text] of Object.entries(facts)) writeFileSync(`${root}/${file}`, text)
  const folders = functions.map(([kind, attributes = {}], index) => {
    const folder = `${root}/functions/${kind}.${name}x${index}`
    mkdirSync(folder)
    for (const [file, text] of Object.entries(attributes)) writeFileSync(`${folder}/${file}`, text)
    symlinkSync(folder, `${root}/configs/c.1/f${index}`)
    return folder
  })
  const unplug = () => writeFile(`${root}/UDC`, '\n')
  cleanups.push(() => unplug().catch(() => {}))
  /** Settles when `count` units of the transport are listed with its id. */
  const plug = async (socket: number, transport: string, count = 1) => {
    await writeFile(`${root}/UDC`, `dummy_udc.${socket}`)
    return until(async () => {
      // On a busy computer udevd may not answer in time. It has then not settled yet.
      if ((await run('udevadm', 'settle').catch(() => null)) === null) return false
      const { choices } = await nominateNow({ kind: transport, id: `${vendor}:${product}` })
      return choices.length === count && choices
    })
  }
  return { name, folders, plug, unplug }
}

/** A supply on CDC-ACM. The kernel has four such ports in all. */
export function acmSupply(product: string, serial: string) {
  const device = gadget(product, serial, [['acm']])
  const node = `/dev/ttyGS${readFileSync(`${device.folders[0]}/port_num`, 'utf8').trim()}`
  const received: string[] = []
  let [fd, pending] = [0, '']
  const hear = (bytes) => {
    const lines = (pending + bytes).split('\n')
    pending = lines.pop()
    received.push(...lines)
    for (const line of lines) if (answer(line)) writeSync(fd, `${answer(line)}\n`)
  }
  const plug = async (socket: number, count = 1) => {
    const units = await device.plug(socket, 'serial', count)
    fd = poll(node, hear)
    await run('stty', '-F', node, 'raw', '-echo')
    return units
  }
  return { plug, unplug: device.unplug, received, say: (text) => writeSync(fd, text) }
}

/** A vendor's collection with input, output and feature reports of three bytes. */
function reportDescriptor(usage: number, reportId = 0) {
  const numbered = reportId ? [0x85, reportId] : []
  const fields = [0x15, 0, 0x26, 0xff, 0, 0x75, 8, 0x95, 3, ...[0x81, 0x91, 0xb1].flatMap((main) => [9, 1, main, 2])]
  return Buffer.from([0x06, 0, 0xff, 0x09, usage, 0xa1, 1, ...numbered, ...fields, 0xc0])
}

/** Two HID interfaces: the first has no report ids, and the second has report 7. The kernel has four in all. */
export function compositeHid(product: string) {
  const device = gadget(product, 'H1', [
    ['hid', { report_length: '3', report_desc: reportDescriptor(1) }],
    ['hid', { report_length: '4', report_desc: reportDescriptor(2, 7) }],
  ])
  const end = (index: number) => {
    const received: string[] = []
    const minor = readFileSync(`${device.folders[index]}/dev`, 'utf8').trim().split(':')[1]
    const fd = poll(`/dev/hidg${minor}`, (bytes) => received.push(bytes.toString('hex')))
    return { received, say: (hex) => writeSync(fd, Buffer.from(hex, 'hex')) }
  }
  return { ...device, end }
}

interface Setup {
  type: number
  request: number
  value: number
  data: string
}

const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer)

/**
 * A device of one interface, with endpoints 0x81 and 0x02, whose firmware is this process (FunctionFS).
 * `control` gives the reply to a request in; without one the request stalls. A `german` interface has a name, but not
 * in English, so a request for that stalls too.
 */
async function firmware(product: string, kind: number[], transfer: number, extra: number[], control, german = false) {
  const device = gadget(product, 'U1', [['ffs']])
  if (german) {
    // The host then reads the serial number in German too.
    const strings = `/sys/kernel/config/usb_gadget/${device.name}/strings/0x407`
    mkdirSync(strings)
    writeFileSync(`${strings}/serialnumber`, 'U1')
  }
  const folder = `/tmp/${device.name}`
  mkdirSync(folder)
  await run('mount', '-t', 'functionfs', `${device.name}x0`, folder)
  const endpoints = (size) => [0x81, 0x02].flatMap((address) => [7, 5, address, transfer, size & 255, size >> 8, 4])
  const speed = (size) => [9, 4, 0, 0, 2, ...kind, Number(german), ...extra, ...endpoints(size)]
  const body = Buffer.from([...speed(64), ...speed(transfer === 2 ? 512 : 64)])
  const count = extra.length ? 4 : 3
  const setups: Setup[] = []
  const ep0 = poll(`${folder}/ep0`, (events) => {
    const event = events.subarray(-12)
    if (event[8] !== 4) return
    const setup = { type: event[0], request: event[1], value: event.readUInt16LE(2), data: '' }
    const data = Buffer.alloc(event.readUInt16LE(6))
    const reply = setup.type & 0x80 ? control(setup) : null
    try {
      if (reply) writeSync(ep0, Buffer.from(reply).subarray(0, data.length))
      // Node skips a read of no bytes, which is how a request without data is acknowledged; it is stalled instead.
      else if (!(setup.type & 0x80) && data.length === 0) writeSync(ep0, Buffer.of(0))
      else setup.data = data.toString('hex', 0, readSync(ep0, data.length ? data : Buffer.alloc(1)))
    } catch {
      // That is how a stall is reported.
    }
    setups.push(setup)
  })
  writeSync(ep0, Buffer.concat([words(3, 20 + body.length, 3, count, count), body]))
  writeSync(ep0, german ? Buffer.concat([words(2, 20, 1, 1), Buffer.of(7, 4, 0x41, 0)]) : words(2, 16, 0, 0))
  const [toHost, fromHost] = await Promise.all([open(`${folder}/ep1`, 'r+'), open(`${folder}/ep2`, 'r+')])
  cleanups.push(() => [toHost, fromHost])
  const take = async () => {
    const { buffer, bytesRead } = await fromHost.read(Buffer.alloc(512), 0, 512, null)
    return buffer.subarray(0, bytesRead)
  }
  // A FileHandle skips a write of no bytes, and the callback API does not.
  const giveNothing = () => promisify(write)(toHost.fd, Buffer.alloc(0), 0, 0, null)
  return { ...device, setups, take, give: (bytes: Buffer) => toHost.write(bytes), giveNothing }
}

export const vendorDevice = (product: string, transfer: 'bulk' | 'interrupt') =>
  firmware(product, [0xff, 0, 0], transfer === 'bulk' ? 2 : 3, [], ({ request }) => request === 2 && [0xbe, 0xef])

/** A HID device whose feature report reads `00 22 33`. */
export function featureHid(product: string) {
  const report = reportDescriptor(1)
  const control = ({ request }) => (request === 6 ? report : [0, 0x22, 0x33])
  return firmware(product, [3, 0, 0], 3, [9, 0x21, 0x11, 1, 0, 1, 0x22, report.length, 0], control)
}

/** A USBTMC meter that gives a long reply in transfers of 1001 bytes, and leaves the newline off a reading. */
export async function usbtmcMeter(product: string) {
  const control = ({ request }) => ({ 3: [0x80, 0], 7: [1, 0, 0, 1, ...Array(20).fill(0)] })[request]
  const device = await firmware(product, [0xfe, 3, 1], 2, [], control)
  const received: string[] = []
  const serve = async () => {
    for (let reply = ''; ;) {
      const message = await device.take()
      if (message.length % 4 || (message[1] ^ message[2]) !== 0xff) received.push('a malformed header')
      if (message[0] === 1) {
        const line = message.toString('latin1', 12, 12 + message.readUInt32LE(4)).trimEnd()
        received.push(line)
        reply = answer(line) ? answer(line) + (line === 'MEAS:VOLT?' ? '' : '\n') : ''
      } else if (reply) {
        const part = Buffer.from(reply.slice(0, 1001))
        reply = reply.slice(1001)
        const padding = Buffer.alloc(-part.length & 3)
        await device.give(Buffer.concat([message.subarray(0, 4), words(part.length, reply ? 0 : 1), part, padding]))
      }
    }
  }
  return { ...device, received, serve: () => void serve().catch(() => {}) }
}

/**
 * A USBTMC instrument with the habits of real ones. It takes REN, and names its interface only in German.
 * As TinyUSB does, it takes no command until the empty packet after a full one has been read.
 * One that `lies` is Rigol's DS1000Z: its header says at most 500 bytes, and the end of the message.
 */
export async function awkwardUsbtmc(id: string, replies: Record<string, string>, lies = false) {
  const capabilities = [1, 0, 0, 1, ...Array(10).fill(0), 2, ...Array(9).fill(0)]
  const control = ({ request }) => ({ 7: capabilities, 160: [1], 161: [1] })[request]
  const device = await firmware(id, [0xfe, 3, 1], 2, [], control, true)
  const received: string[] = []
  const serve = async () => {
    for (let reply = ''; ;) {
      const message = await device.take()
      if (message[0] === 1) {
        received.push(message.toString('latin1', 12, 12 + message.readUInt32LE(4)).trimEnd())
        reply = `${replies[received.at(-1)]}\n`
        continue
      }
      const size = lies ? Math.min(500, reply.length) : reply.length
      const transfer = Buffer.concat([message.subarray(0, 4), words(size, 1), Buffer.from(reply, 'latin1')])
      await device.give(transfer)
      if (transfer.length % 512 === 0) await device.giveNothing()
    }
  }
  return { ...device, received, serve: () => void serve().catch(() => {}) }
}
