import { decide, lapseOf, notLive, type Request } from '../gate/decide'
import type { Grant, LedgerEvent, Purpose } from '../ledger/events'
import type { Log } from '../ledger/state'
import { abortable, atMost } from '../system/time'
import type { Device } from '../instruments/model'

/** What makes a bench safe does not wait longer than this for a record of it. */
const URGENT_WAIT_MS = 10
/** At a normal ending there is time for the record, though still none for a sick disk. */
export const UNHURRIED_WAIT_MS = 500

/** On whose word a command is sent. */
export interface Authority {
  grant: Grant
  purpose: Purpose
  signal: AbortSignal
  /** Set for the shutdown and the lists of a run that has gone well. */
  unhurried?: boolean
}

export interface ClearancePorts {
  log: Log
  /** Settles when it is on disk that the device may be live. */
  arm(device: Device, grant: Grant): Promise<void>
}

/** What must be true, and on disk, before bytes go out. */
export class Clearance {
  constructor(private readonly ports: ClearancePorts) {}

  permit({ grant, purpose, signal }: Authority, request: Request | null): void {
    signal.throwIfAborted()
    if (purpose === 'safe') return
    const record = this.ports.log.state.grants.get(grant.id)
    const lapse = record ? lapseOf(record, Date.now()) : 'none'
    if (lapse === 'expired' && !record?.lapsed) void this.ports.log.note({ type: 'expiry', grant: grant.id })
    const refusal = lapse && purpose === 'work' ? notLive(lapse) : request && decide(grant, request)
    if (refusal) throw refusal
  }

  record({ purpose, signal, unhurried }: Authority, event: LedgerEvent): Promise<void> {
    if (purpose !== 'shutdown' && purpose !== 'safe') return abortable(this.ports.log.append(event), signal)
    if (unhurried) return abortable(atMost(UNHURRIED_WAIT_MS, this.ports.log.append(event)), signal)
    const noted = this.ports.log.note(event)
    // Even a short wait would let a stream and its charts go ahead of a safe list.
    return purpose === 'safe' ? Promise.resolve() : noted
  }

  async arm({ grant, purpose, signal }: Authority, device: Device): Promise<void> {
    if (purpose === 'safe') return
    // An ending has looked at what is armed already, and would miss this.
    signal.throwIfAborted()
    const armed = this.ports.arm(device, grant)
    await (purpose === 'shutdown' ? atMost(URGENT_WAIT_MS, armed) : abortable(armed, signal))
  }
}
