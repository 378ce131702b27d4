import { stripVTControlCharacters } from 'node:util'
import type { Cost, TranscriptLine } from '../../../shared/model/loop'
import type { AgentSpec, Turn, TurnResult } from './agent'

const MAX_TEXT_CHARS = 20_000
const MAX_DENIAL_CHARS = 300
const MAX_DENIALS = 50

export interface Fault {
  end: Extract<TurnResult['end'], 'rate-limited' | 'login' | 'budget' | 'failed'>
  /** The CLI's own words. */
  message: string
}

/** `input` includes `cached`. */
export interface Tokens {
  input: number
  cached: number
  output: number
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 }

export function clip(text: string, max = MAX_TEXT_CHARS): string {
  // A slice alone would keep the whole of a long text in memory.
  return text.length > max ? structuredClone(`${text.slice(0, max / 2)} […] ${text.slice(-max / 2)}`) : text
}

/** What the status of a model's API means for a turn. */
export function endOfStatus(status: number | null | undefined): Fault['end'] {
  if (status === 401 || status === 402 || status === 403) return 'login'
  return status === 429 || status === 503 || status === 529 ? 'rate-limited' : 'failed'
}

/** A tool call in one line: its name, and its command or file where it has one. */
export function describeCall(name: string, input: Record<string, unknown> | null | undefined): string {
  const main = input?.command ?? input?.file_path
  return `${name} ${typeof main === 'string' ? main : JSON.stringify(input ?? {})}`
}

/** The state of a turn, built from the agent's events. Its size is bounded, whatever the agent prints. */
export class TurnProgress {
  /** Its last message. */
  text = ''
  /** Whether its final event has come. */
  concluded = false
  /** The current error, if any. Further work clears it. */
  fault: Fault | null = null
  retryAtMs: number | null = null
  readonly denials = new Set<string>()
  private pieces = ''
  private usd = 0
  private session = { id: '', usd: 0 }
  private readonly bases = new Set<Cost['basis']>()
  /** Whether the agent has done work since it last reported its cost. */
  private owing = false

  constructor(
    private readonly prices: AgentSpec['prices'],
    private readonly listener: Turn['say'],
  ) {}

  say(kind: TranscriptLine['kind'], words: string): void {
    const text = stripVTControlCharacters(clip(words)).trimEnd()
    if (!text) return
    if (kind === 'text') this.text = text
    if (kind === 'text' || kind === 'tool') this.working()
    this.listener({ kind, text })
  }

  /** Collects a message that arrives in pieces. `flush` adds it to the transcript. */
  gather(piece: string): void {
    this.pieces += piece
    if (this.pieces.length > MAX_TEXT_CHARS / 2) this.flush()
  }

  flush(): void {
    this.say('text', this.pieces)
    this.pieces = ''
  }

  working(): void {
    this.owing = true
    this.concluded = false
    this.fault = null
  }

  deny(call: string): void {
    const text = clip(call, MAX_DENIAL_CHARS)
    if (this.denials.size < MAX_DENIALS) this.denials.add(text)
    this.say('denied', text)
  }

  conclude(fault: Fault | null): void {
    this.concluded = true
    this.fault = fault
  }

  /** Takes the running total of one CLI session. A wrapper may run several sessions, one after another. */
  spendReported(id: string | undefined, usd: number): void {
    this.spend(usd - (id === this.session.id ? this.session.usd : 0), 'reported')
    this.session = { id: id ?? '', usd }
  }

  spendTokens({ input, cached, output }: Tokens): void {
    const { prices } = this
    // If work was done but no tokens were counted, the cost is unknown, not zero.
    if (!prices || (this.owing && input + output === 0)) return this.spend(0, 'unknown')
    const inputUsd = Math.max(0, input - cached) * prices.input + cached * (prices.cached ?? prices.input)
    this.spend((inputUsd + output * prices.output) / 1e6, 'estimated')
  }

  private spend(usd: number, basis: Cost['basis']): void {
    this.usd += Math.max(0, usd)
    this.bases.add(basis)
    this.owing = false
  }

  get cost(): Cost {
    const { usd, bases } = this
    if (this.owing || bases.size === 0 || bases.has('unknown')) return { usd, basis: 'unknown' }
    return { usd, basis: bases.has('estimated') ? 'estimated' : 'reported' }
  }
}
