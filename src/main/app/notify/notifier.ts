import type { WorkspaceState } from '../../../shared/api'
import { type Need, watchNeeds } from '../../../shared/loop-need'
import { judgedNothing } from '../../../shared/model/run'
import { passedUnjudged } from '../../gate/results'
import type { EventOf, LedgerEvent } from '../../ledger/events'
import type { Core } from '../core/core'
import { Live } from '../live/live'
import { handOff } from './hand-off'
import { benchNotSafe, loopNeeds, type News, runEnded, tripFired } from './news'

const TOPICS: (keyof WorkspaceState)[] = ['bench', 'monitor', 'loop', 'run']
const LOOK_MS = 250
/** Starting a process holds this thread for some milliseconds, so news waits for the safe lists, up to this long. */
const ENDING_MS = 2000
/** However fast things happen, processes are started no closer together than this. */
const SPACING_MS = 2000

/** Follows a workspace that this process owns, and tells the station's webhook what is news. */
export class Notifier {
  private readonly news: News[] = []
  private readonly needs: Need[] = []
  private readonly rehearsals = new Set<string>()
  /** The runs, the states of outputs and the monitor's trips that have been made news of. */
  private readonly known = new Set<string>()
  private readonly seeLoop = watchNeeds((need) => this.needs.push(need))
  private timer: NodeJS.Timeout | undefined
  private waitingSinceMs: number | null = null
  private handedMs = -Infinity
  private handed: Promise<unknown> = Promise.resolve()

  constructor(private readonly core: Core) {
    core.ledger.onEvent = (event) => this.hear(event)
    core.publisher.onChange = (topics) => topics.some((topic) => TOPICS.includes(topic)) && this.lookSoon()
    this.seeLoop(core.loop.view)
    this.lookSoon()
  }

  /** Hands off what is left. Call it once the core has closed. */
  async close(): Promise<void> {
    this.core.ledger.onEvent = this.core.publisher.onChange = () => {}
    clearTimeout(this.timer)
    this.look()
    this.send()
    await this.handed
  }

  private hear(event: LedgerEvent): void {
    if (event.type === 'run-start' && event.grant === null && !event.tests) this.rehearsals.add(event.run)
    else if (event.type === 'trip') this.news.push(tripFired(event.watch, event.detail))
    else if (event.type === 'run-end') this.hearEnd(event)
    else return
    this.lookSoon()
  }

  private hearEnd({ run, ending, detail, steps }: EventOf<'run-end'>): void {
    if (!this.isNew(run.id) || this.rehearsals.delete(run.id)) return
    const whole = this.core.runs.find(({ id }) => id === run.id)
    const isEmpty = whole ? judgedNothing(whole) : passedUnjudged({ run, steps })
    this.news.push(runEnded({ run, ending, detail, judgedNothing: isEmpty }))
  }

  private isNew(fact: string): boolean {
    return !this.known.has(fact) && Boolean(this.known.add(fact))
  }

  private lookSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined
      this.look()
      if (this.news.length === 0) return
      const nowMs = performance.now()
      this.waitingSinceMs ??= nowMs
      const mayBeEnding = this.core.bench.armed && nowMs - this.waitingSinceMs < ENDING_MS
      if (mayBeEnding || nowMs - this.handedMs < SPACING_MS) this.lookSoon()
      else this.send()
    }, LOOK_MS).unref()
  }

  /** Finds the news that the ledger has no entry for. */
  private look(): void {
    const { core } = this
    for (const { device, channels } of Live.of(core).monitor.view().watches) {
      for (const { name, unit, breach } of channels) {
        const watch = `${device}.${name}`
        if (!breach?.tripped || !this.isNew(`${watch} ${breach.at}`)) continue
        const read = breach.value === null ? 'an overload' : `${breach.value} ${unit}`.trim()
        this.news.push(tripFired(watch, `${watch} read ${read}, and tripped its limit of ${breach.limit}.`))
      }
    }

    for (const run of core.runs) {
      if (run.status !== 'ended' || !run.recordError || run.rehearsal || !this.isNew(run.id)) continue
      const detail = `Its record could not be written: ${run.recordError}`
      this.news.push(runEnded({ run, ending: run.ending?.cause ?? 'error', detail, judgedNothing: false }))
    }

    const alarm = benchNotSafe(core.bench.outputs.all)
    if (alarm?.facts?.filter((fact) => this.isNew(fact)).length) this.news.push(alarm)

    this.seeLoop(core.loop.view)
    if (this.needs.length) this.news.push(loopNeeds(this.needs.splice(0)))
  }

  private send(): void {
    const { station, site, resources, bench } = this.core
    this.waitingSinceMs = null
    this.handedMs = performance.now()
    const handed = handOff({ home: station.home, site, resources }, bench.state, this.news.splice(0))
    this.handed = Promise.all([this.handed, handed]).then(() => {})
  }
}
