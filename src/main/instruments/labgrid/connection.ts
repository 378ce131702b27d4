import { EventEmitter, once } from 'node:events'
import * as grpc from '@grpc/grpc-js'
import { BenchError } from '../../../shared/errors'
import type { CoordinatorEvents } from './coordinator'
import { Inventory } from './inventory'
import { heardSchema, SERVICE } from './wire'

/** Silence is counted in ticks, not read from the clock, so that a stall of this process is not the coordinator's. */
const TICK_MS = 1000
const ASK_AFTER_TICKS = 2
const LOST_AFTER_TICKS = 10
/** The coordinator serves one call at a time, and starts or stops each serial port of a place inside that call. */
const CALL_DEADLINE_MS = 120_000

const CHANNEL: grpc.ChannelOptions = {
  // The coordinator knows a session by its TCP connection.
  'grpc.use_local_subchannel_pool': 1,
  'grpc.enable_http_proxy': 0,
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
  'grpc.service_config_disable_resolution': 1,
}

export type Answer = { code: grpc.status; details: string; reply?: object }

function describeStatus({ code, details }: grpc.StatusObject): string {
  if (code === grpc.status.UNIMPLEMENTED) return 'what answers there is not a coordinator of labgrid 25 or later'
  if (details.includes('ECONNREFUSED')) return 'nothing listens there'
  if (details.includes('Name resolution failed')) return 'its host name is not known'
  if (/E(HOST|NET)UNREACH/.test(details)) return 'there is no route to it'
  if (details.includes('parsing error')) return 'it sent something that Benchgate cannot read'
  return 'the connection closed'
}

/** One session with a coordinator, on a TCP connection of its own. Once it has ended, it stays ended. */
export class Connection {
  readonly inventory = new Inventory()
  private readonly client: grpc.Client
  private readonly stream: grpc.ClientDuplexStream<object, object>
  private readonly ticker = setInterval(() => this.tick(), TICK_MS)
  private readonly news = new EventEmitter().setMaxListeners(0)
  private readonly calls = new Set<grpc.ClientUnaryCall>()
  private ending: BenchError | null = null
  private syncsSent = 0
  private syncsHeard = 0
  private silentTicks = 0
  /** Set once the state is complete, and until `close`. */
  events: CoordinatorEvents | null = null

  constructor(
    readonly address: string,
    user: string,
  ) {
    this.client = new grpc.Client(`dns:${address}`, grpc.credentials.createInsecure(), CHANNEL)
    const { path, requestSerialize, responseDeserialize } = SERVICE.stream
    this.stream = this.client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize)
    this.stream.on('data', (message) => this.hear(message))
    this.stream.on('error', (status: grpc.ServiceError) => this.end(describeStatus(status)))
    this.stream.on('status', (status: grpc.StatusObject) => this.end(describeStatus(status)))
    this.stream.write({ startup: { version: 'benchgate', user } })
    this.stream.write({ subscribe: { places: true } })
    this.stream.write({ subscribe: { resources: true } })
  }

  /** Looks again after each message. It fails with the signal's reason, or with why the session ended. */
  async until<T>(look: () => T | false | undefined, signal?: AbortSignal): Promise<T> {
    for (;;) {
      signal?.throwIfAborted()
      if (this.ending) throw this.ending
      const found = look()
      if (found) return found
      // An abort is thrown at the top of the loop, with its own reason.
      await once(this.news, 'news', { signal }).catch(() => {})
    }
  }

  async sync(signal?: AbortSignal): Promise<void> {
    const id = this.ask()
    await this.until(() => this.syncsHeard >= id, signal)
  }

  /** Gives a refusal as an answer, and fails only if the session has ended. */
  call(name: Exclude<keyof typeof SERVICE, 'stream'>, request: object): Promise<Answer> {
    const { path, requestSerialize, responseDeserialize } = SERVICE[name]
    return new Promise((resolve, reject) => {
      if (this.ending) throw this.ending
      const options = { deadline: Date.now() + CALL_DEADLINE_MS }
      const done = (error: grpc.ServiceError | null, reply?: object): void => {
        this.calls.delete(call)
        // The library would make the next call on a new connection, which the coordinator does not know.
        if (error?.code === grpc.status.UNAVAILABLE) this.end(describeStatus(error))
        if (error && this.ending) reject(this.ending)
        else resolve(error ?? { code: grpc.status.OK, details: '', reply })
      }
      const call = this.client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, options, done)
      this.calls.add(call)
    })
  }

  end(cause: string): void {
    if (this.ending) return
    const verb = this.syncsHeard > 0 ? 'lost' : 'cannot reach'
    this.ending = new BenchError(
      'device',
      `Benchgate ${verb} the labgrid coordinator at ${this.address}: ${cause}.`,
      'Check the address, the network and that labgrid-coordinator is running, then try again.',
    )
    clearInterval(this.ticker)
    for (const call of [this.stream, ...this.calls]) call.cancel()
    this.client.close()
    this.news.emit('news')
    this.events?.lost(this.ending.message)
  }

  private ask(): number {
    if (!this.ending) this.stream.write({ sync: { id: ++this.syncsSent } })
    return this.syncsSent
  }

  /** A sync is answered even while a call is being served, and is not rationed as HTTP/2 pings are. */
  private tick(): void {
    if (++this.silentTicks === ASK_AFTER_TICKS) this.ask()
    if (this.silentTicks >= LOST_AFTER_TICKS) this.end(`it gave no answer for ${(LOST_AFTER_TICKS * TICK_MS) / 1000} s`)
  }

  private hear(message: unknown): void {
    if (this.ending) return
    const { data } = heardSchema.safeParse(message)
    if (!data) return this.end('it sent something that Benchgate cannot read')
    this.silentTicks = 0
    for (const update of data.updates) this.inventory.apply(update)
    if (data.sync) this.syncsHeard = data.sync.id
    this.news.emit('news')
    if (data.updates.length > 0) this.events?.changed()
  }
}

/** The error for an answer that the caller has no other use for. `action` is like "acquire the place b1". */
export function refusal({ address }: Connection, action: string, { code, details }: Answer, next?: string): BenchError {
  const cause = code === grpc.status.DEADLINE_EXCEEDED ? `no answer in ${CALL_DEADLINE_MS / 1000} s` : details
  return new BenchError(
    'device',
    `The labgrid coordinator at ${address} did not ${action}: ${cause.replace(/\p{C}+/gu, ' ').slice(0, 200)}.`,
    next ?? 'Look at "labgrid-client places -v" and at the logs of the coordinator and the exporter, then try again.',
  )
}
