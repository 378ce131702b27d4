import { BenchError } from '../../shared/errors'
import type { TripView } from '../../shared/model/bench'
import type { Ending } from '../../shared/model/run'
import type { Permit } from '../gate/admission'
import type { Scope } from '../gate/safety'
import type { Access } from './access'

export const STOPPED = { cause: 'stop', detail: 'The operator pressed Stop.' } as const

/** Whoever makes a call: a window, or a command's connection. What it begins ends when it goes. */
export type Caller = symbol

/** Whoever works on the bench. There is one at a time. */
export interface Holder {
  caller: Caller
  /** Why nothing else may begin. Null when it would give way. */
  obstacle(armed: boolean): BenchError | null
}

/** How a turn ended, once the lists have run. */
export interface Aftermath {
  ending: Ending
  /** What each device was sent, by its name. */
  logs: Map<string, string[]>
  trips: TripView[]
}

/** One holder's time on the bench: from the gate's permit, through its ending, to its record. */
export class Turn {
  readonly access: Access
  readonly logs = new Map<string, string[]>()
  /** Settles when the bench is back, whoever ended the turn. */
  readonly ended: Promise<Aftermath>
  /** Settles when the holder has let go. */
  readonly released: Promise<void>
  /** Null until an ending has begun. */
  ending: Ending | null = null
  private readonly aborter = new AbortController()
  private readonly resolve: { ended(aftermath: Aftermath): void; released(): void } = { ended() {}, released() {} }

  constructor(
    readonly holder: Holder,
    permit: Permit,
    real: ReadonlySet<string>,
    private readonly bench: { end(ending: Ending, scope: Scope): void; release(): void },
  ) {
    this.access = { permit, real, signal: this.aborter.signal }
    this.ended = new Promise((resolve) => (this.resolve.ended = resolve))
    this.released = new Promise((resolve) => (this.resolve.released = resolve))
  }

  /** The holder's own ending. If another has come first, that one stands. */
  end(ending: Ending, scope: Scope): Promise<Aftermath> {
    if (!this.ending) this.bench.end(ending, scope)
    return this.ended
  }

  /** Frees the bench for the next holder. */
  release(): void {
    this.bench.release()
    this.resolve.released()
  }

  /** For the bench: from here on nothing more of the work is sent. `spoils` overrides a normal ending that has begun. */
  interrupt(ending: Ending, spoils: boolean): void {
    if (!this.ending || (spoils && this.ending.cause === 'completed')) this.ending = ending
    this.aborter.abort(new BenchError(ending.cause === 'refused' ? 'refused' : 'stopped', ending.detail, ''))
  }

  /** For the bench: the lists have run. */
  secured(trips: TripView[]): void {
    if (this.ending) this.resolve.ended({ ending: this.ending, logs: this.logs, trips })
  }
}
