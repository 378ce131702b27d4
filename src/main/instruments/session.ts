import { setTimeout as delay } from 'node:timers/promises'
import { BenchError } from '../../shared/errors'
import { abortable, atMost } from '../system/time'
import type { Profile } from './model'
import { type Pacing, UNPACED } from './pacing'
import { createProtocol } from './protocols'
import type { Protocol } from './protocols/protocol'
import type { Connect, Delivery, Link } from './transports/link'

/** A write that the system has not taken by then is held up by flow control or a hung adapter. */
const WRITE_DEADLINE_MS = 2000
const CLOSE_DEADLINE_MS = 2000
/** A paced write that is waiting learns of a loss within this. */
const PACE_STEP_MS = 100

export type Monitor = (direction: 'sent' | 'received', bytes: Buffer) => void

export interface SessionHooks {
  traffic: Monitor
  /** Is given all that the device sends. */
  overhear?(bytes: Buffer): void
  /** Throws unless bytes may go out now. It is asked before each write, after all waiting. */
  permit(): void
  /** Called once, with the cause if the device was lost. */
  ended(lost: string | null): Promise<void>
}

/** One open connection to a device. Once it has ended it is never used again. */
export class Session {
  readonly protocol: Protocol
  /** The limited settings that are known to be within their limits. */
  readonly settled = new Set<string>()
  identity: string | null = null
  /** Whether raw bytes left a line unfinished, which would swallow the next command, a safe list's included. */
  private midLine = false
  private link: Link | null = null
  private pacing = UNPACED
  /** No byte goes out before this time on `performance.now()`. */
  private quietUntil = 0
  private writing: Promise<void> | null = null
  private ending: { error: BenchError; done: Promise<void> } | null = null

  constructor(
    private readonly name: string,
    private readonly profile: Profile,
    readonly grant: string,
    private readonly hooks: SessionHooks,
  ) {
    this.protocol = createProtocol(profile, (bytes, signal, delivery) =>
      this.midLine
        ? this.writeRaw(Buffer.from(profile.terminator), signal).then(() => this.write(bytes, signal, delivery))
        : this.write(bytes, signal, delivery),
    )
  }

  /** The pace carries on from the device's `previous` session. */
  async connect(connect: Connect, pacing: Pacing = UNPACED, previous: Session | null = null): Promise<void> {
    this.pacing = pacing
    this.quietUntil = previous?.quietUntil ?? 0
    this.hooks.permit()
    const data = (bytes: Buffer): void => {
      this.hooks.overhear?.(bytes)
      this.hooks.traffic('received', bytes)
      this.protocol.receive(bytes)
    }
    this.link = await connect({ data, lost: (cause) => void this.end(cause) })
    this.protocol.opened?.()
    if (this.ending) await this.link.close()
  }

  /** Bytes outside the profile may change any setting, and may be answered at any time. */
  writeRaw(bytes: Buffer, signal: AbortSignal): Promise<void> {
    const { protocol, terminator } = this.profile
    this.settled.clear()
    this.protocol.distrust()
    signal.throwIfAborted()
    this.midLine = protocol !== 'binary' && protocol !== 'modbus-rtu' && !bytes.toString('latin1').endsWith(terminator)
    return this.write(bytes, signal, { wantsReply: bytes.includes('?') })
  }

  end(lost: string | null): Promise<void> {
    if (this.ending) return this.ending.done
    const message = lost ? `${this.name} was lost: ${lost}.` : `${this.name} has been closed.`
    const error = new BenchError('device', message, 'Check its cable and its power.')
    this.protocol.fail(error)
    const closed = atMost(CLOSE_DEADLINE_MS, this.link?.close() ?? Promise.resolve())
    this.ending = { error, done: closed.then(() => this.hooks.ended(lost)) }
    return this.ending.done
  }

  /** Settles when it has been closed; null while it is open. */
  get ended(): Promise<void> | null {
    return this.ending?.done ?? null
  }

  private async write(bytes: Buffer, signal: AbortSignal, delivery?: Delivery): Promise<void> {
    signal.throwIfAborted()
    // A write whose caller was stopped may still be under way.
    while (this.writing) await abortable(this.writing, signal)
    const { link } = this
    if (link?.ready) await abortable(this.occupy(link.ready()), signal)
    await this.waitOutPace(signal)
    signal.throwIfAborted()
    if (this.ending || !link) throw this.ending?.error ?? new Error('The session is not open.')
    this.hooks.permit()
    this.hooks.traffic('sent', bytes)
    await abortable(this.occupy(this.transmit(link, bytes, delivery)), signal).catch((error: unknown) => {
      throw signal.aborted ? error : (this.ending?.error ?? error)
    })
  }

  private occupy(work: Promise<void>): Promise<void> {
    const free = (): void => void (this.writing = null)
    this.writing = work.then(free, free)
    return work
  }

  private async waitOutPace(signal?: AbortSignal): Promise<void> {
    while (!this.ending && performance.now() < this.quietUntil) {
      const pause = delay(Math.min(PACE_STEP_MS, this.quietUntil - performance.now()))
      await (signal ? abortable(pause, signal) : pause)
    }
  }

  /** A command that has begun is finished, even after a Stop: half of one would garble the safe list's first. */
  private async transmit(link: Link, bytes: Buffer, delivery?: Delivery): Promise<void> {
    const { paceMs, charDelayMs, byteMs } = this.pacing
    const pieces = charDelayMs && bytes.length ? [...bytes].map((byte) => Buffer.of(byte)) : [bytes]
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) await this.waitOutPace()
      if (this.ending) throw this.ending.error
      const wireMs = piece.length * byteMs
      const timer = setTimeout(() => void this.end('it takes no more data'), WRITE_DEADLINE_MS + wireMs)
      await link.write(piece, delivery).finally(() => clearTimeout(timer))
      const gapMs = Math.max(charDelayMs, index === pieces.length - 1 ? paceMs : 0)
      if (gapMs) this.quietUntil = performance.now() + wireMs + gapMs
    }
  }
}
