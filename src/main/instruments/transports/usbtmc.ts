import type { Life } from './life'
import type { Endpoint } from './usb-claim'
import type { Pipes } from './usb-pipes'

// USBTMC 1.0: the headers are in sections 3.2 and 3.3, and aborting a read in 4.2.1.4 and 4.2.1.5.
const HEADER_BYTES = 12
const DEV_DEP_MSG_OUT = 1
const DEV_DEP_MSG_IN = 2
const END_OF_MESSAGE = 1
const INITIATE_ABORT_BULK_IN = 3
const CHECK_ABORT_BULK_IN_STATUS = 4
const STATUS_SUCCESS = 1
const STATUS_PENDING = 2

const REQUEST_BYTES = 2 ** 20
const ABORT_DEADLINE_MS = 1000
const NEWLINE = 0x0a

/** Messages to and from a test-and-measurement interface, which speaks only when it is asked to. */
export class Usbtmc {
  private tag = 0
  /** The reply that is being waited for. */
  private reading: { wanted: boolean; ended: Promise<boolean> } | null = null

  constructor(
    private readonly pipes: Pipes,
    private readonly ends: { in: Endpoint; out: Endpoint },
    private readonly life: Life,
  ) {}

  /** Withdraws a request that was never answered: the device may take nothing else until then. */
  async ready(): Promise<void> {
    const { reading } = this
    if (!reading) return
    this.reading = null
    reading.wanted = false
    // Not every instrument can abort. Its late reply then bears an old tag, and is passed over.
    if (!(await reading.ended)) await this.abort().catch(() => {})
  }

  async write(bytes: Buffer, wantsReply: boolean): Promise<void> {
    if (bytes.length > 0) {
      const header = this.header(DEV_DEP_MSG_OUT, bytes.length, END_OF_MESSAGE)
      await this.pipes.write(this.ends.out, Buffer.concat([header, bytes, Buffer.alloc(-bytes.length & 3)]))
    }
    if (!wantsReply) return
    await this.request()
    const reading = { wanted: true, ended: Promise.resolve(true) }
    reading.ended = this.receive(() => reading.wanted).catch((error: unknown) => {
      this.life.lose(error)
      return true
    })
    this.reading = reading
  }

  private header(message: number, size: number, attributes: number): Buffer {
    this.tag = (this.tag % 255) + 1
    const header = Buffer.alloc(HEADER_BYTES)
    header.set([message, this.tag, ~this.tag & 0xff])
    header.writeUInt32LE(size, 4)
    header[8] = attributes
    return header
  }

  private request(): Promise<void> {
    return this.pipes.write(this.ends.out, this.header(DEV_DEP_MSG_IN, REQUEST_BYTES, 0))
  }

  /** Passes on a reply, which may take several transfers of several packets. False if it was given up. */
  private async receive(wanted: () => boolean): Promise<boolean> {
    let transfer: { left: number; last: boolean } | null = null
    let lastByte: number | undefined
    while (wanted()) {
      let packet = await this.pipes.read(this.ends.in)
      if (!packet) continue
      if (!transfer) {
        if (packet.length < HEADER_BYTES || packet[0] !== DEV_DEP_MSG_IN || packet[1] !== this.tag) continue
        transfer = { left: packet.readUInt32LE(4), last: (packet.readUInt8(8) & END_OF_MESSAGE) !== 0 }
        packet = packet.subarray(HEADER_BYTES)
      }
      const data = packet.subarray(0, transfer.left)
      transfer.left -= data.length
      lastByte = data.at(-1) ?? lastByte
      // Some instruments let the end of the message stand for the end of the line.
      const ended = transfer.left === 0 && transfer.last
      this.life.data(ended && lastByte !== NEWLINE ? Buffer.concat([data, Buffer.of(NEWLINE)]) : data)
      if (ended) return true
      if (transfer.left > 0) continue
      transfer = null
      await this.request()
    }
    return false
  }

  private async abort(): Promise<void> {
    const { endpointNumber, packetSize } = this.ends.in
    const ask = async (request: number, value: number, length: number): Promise<number | undefined> => {
      const index = 0x80 | endpointNumber
      return (await this.pipes.control({ type: 'class', recipient: 'endpoint', request, value, index, length }))?.[0]
    }
    if ((await ask(INITIATE_ABORT_BULK_IN, this.tag, 2)) !== STATUS_SUCCESS) return
    const deadline = performance.now() + ABORT_DEADLINE_MS
    while (performance.now() < deadline) {
      if ((await this.pipes.read(this.ends.in))?.length === packetSize) continue
      if ((await ask(CHECK_ABORT_BULK_IN_STATUS, 0, 8)) !== STATUS_PENDING) return
    }
  }
}
