import { type Failure, toFailure } from '../../shared/errors'
import type { SeriesInfo } from '../../shared/model/capture'
import { app } from '../core/state.svelte'
import { joined, type Lane, lanesOf, type Placed, type SourceRef } from './lanes'
import { inside, moved, scaled, type Span, widthOf } from './span'

const FOLLOWED_S = 30
/** A new signal is shown in the shortest of these spans that holds it, so that it is not squeezed to the left. */
const YOUNG_S = [2, 5, 10]
const LIVE_PERIOD_MS = 100
/** Each column of this width gets its minimum and maximum. The time to draw grows with their number. */
const COLUMN_PX = 1.5
const RETRY_MS = 500
/** A live chart takes at most about one part in this many of the time, however slow the computer. */
const DUTY = 6

interface Subject {
  sources: SourceRef[]
  live: boolean
  overlaid: boolean
  columns: number
}

/** All that is drawn at one moment. */
interface Picture {
  span: Span
  lanes: Lane[]
  sources: Placed[]
  /** The time of day at the axis's zero, if it has one. */
  zeroMs: number | null
  /** Set when the axis is not time. */
  axis: SeriesInfo['axis']
}

const startMsOf = ({ startedAt }: SeriesInfo): number => Date.parse(startedAt ?? '')

/** Fetches the wanted span, with one request in flight. Changes that come meanwhile are merged into the next. */
export class Feed {
  picture = $state.raw<Picture | null>(null)
  failure = $state.raw<Failure | null>(null)
  /** The span that is held. With none, a live chart follows and any other shows all. */
  held = $state.raw<Span | null>(null)
  #followedS = FOLLOWED_S
  #subject: Subject = { sources: [], live: false, overlaid: false, columns: 0 }
  #offsets: Record<string, number> = {}
  #zeroMs: number | null = null
  #extent: Span = { from: 0, to: 1 }
  /**
   * The page's clock minus the axis's. With it a silent source keeps scrolling, even if the two computers' clocks
   * differ.
   */
  #lagS = Infinity
  #busy = false
  #due = false
  #timer: ReturnType<typeof setTimeout> | undefined

  get whole(): Span {
    const { from, to } = this.#extent
    const end = this.#subject.live ? Math.max(to, performance.now() / 1000 - this.#lagS) : to
    return end > from ? { from, to: end } : { from: from - 0.5, to: from + 0.5 }
  }

  get span(): Span {
    const { whole } = this
    if (this.held) return this.held
    if (!this.#subject.live || this.#followedS === Infinity) return whole
    const young = this.#followedS === FOLLOWED_S ? YOUNG_S.find((each) => each >= widthOf(whole)) : undefined
    const widthS = young ?? this.#followedS
    const from = Math.max(whole.from, whole.to - widthS)
    return { from, to: from + widthS }
  }

  get showsAll(): boolean {
    return !this.held && (!this.#subject.live || this.#followedS === Infinity)
  }

  show(subject: Subject): void {
    const before = this.#subject
    const keeps = subject.sources.some(({ source }) => source in this.#offsets)
    if (!keeps || subject.overlaid !== before.overlaid) {
      ;[this.#offsets, this.#zeroMs, this.#lagS] = [{}, null, Infinity]
      this.held = null
    }
    this.#subject = subject
    this.#request()
  }

  hold(span: Span = this.picture?.span ?? this.span): void {
    const { whole } = this
    const { live } = this.#subject
    const room = live ? { from: whole.from, to: Math.max(whole.to, this.span.to) } : whole
    this.held = live || widthOf(span) < widthOf(whole) ? inside(span, room) : null
    this.#request()
  }

  follow(widthS: number = this.held ? widthOf(this.held) : this.#followedS): void {
    this.#followedS = widthS
    this.held = null
    this.#request()
  }

  /** Zooms around a point, and holds the view there. With no point, a live chart keeps following. */
  zoom(factor: number, share?: number): void {
    const { span } = this
    if (share !== undefined || this.held || !this.#subject.live) return this.hold(scaled(span, factor, share ?? 0.5))
    const widthS = Math.max(0.01, widthOf(span) * factor)
    this.follow(widthS > Math.max(FOLLOWED_S, widthOf(this.whole)) ? Infinity : widthS)
  }

  pan(share: number, from: Span = this.span): void {
    this.hold(moved(from, share))
  }

  close(): void {
    this.show({ ...this.#subject, columns: 0 })
  }

  #request(): void {
    clearTimeout(this.#timer)
    this.#due = this.#subject.columns > 0 && this.#subject.sources.length > 0
    if (this.#due && !this.#busy) void this.#fetch()
  }

  async #fetch(): Promise<void> {
    const [subject, startedMs] = [this.#subject, performance.now()]
    ;[this.#busy, this.#due] = [true, false]
    try {
      const picture = await this.#take(subject)
      if (subject === this.#subject) [this.picture, this.failure] = [picture, null]
    } catch (error) {
      if (subject === this.#subject) this.failure = toFailure(error)
      if (!subject.live) this.picture = null
    }
    // The next request waits for this one to be painted, and so a hidden page asks for nothing.
    requestAnimationFrame(() => {
      this.#busy = false
      if (this.#due) return this.#request()
      const pauseMs = Math.min(RETRY_MS, Math.max(LIVE_PERIOD_MS, (performance.now() - startedMs) * DUTY))
      if (subject.live) this.#timer = setTimeout(() => this.#request(), this.failure ? RETRY_MS : pauseMs)
    })
  }

  async #take({ sources, overlaid, columns, live }: Subject): Promise<Picture> {
    // With no span, a source returns all its data. That is how its position on the axis is first found.
    const wanted = this.showsAll ? null : this.span
    const answers = []
    for (const { source, label } of sources) {
      const offsetS = this.#offsets[source]
      const span = wanted && offsetS !== undefined && { from: wanted.from - offsetS, to: wanted.to - offsetS }
      this.#due ||= wanted !== null && !span
      answers.push({
        source,
        label,
        view: await app.call('series.view', { source, columns: Math.ceil(columns / COLUMN_PX), ...span }),
      })
    }
    const starts = answers.map(({ view }) => startMsOf(view.info)).filter(Number.isFinite)
    if (starts.length && !(overlaid && sources.length > 1)) this.#zeroMs ??= Math.min(...starts)
    const placed = answers.map((answer): Placed => {
      const { info } = answer.view
      const offsetS = overlaid && !info.axis ? -info.from : (startMsOf(info) - (this.#zeroMs ?? NaN)) / 1000 || 0
      return { ...answer, offsetS: (this.#offsets[answer.source] ??= offsetS) }
    })
    const edges = (edge: keyof Span): number[] => placed.map(({ view, offsetS }) => view.info[edge] + offsetS)
    this.#extent = { from: Math.min(...edges('from')), to: Math.max(...edges('to')) }
    if (live) this.#lagS = Math.min(this.#lagS, performance.now() / 1000 - this.#extent.to)
    return {
      span: wanted ?? this.whole,
      lanes: overlaid || placed.length === 1 ? lanesOf(placed, overlaid) : joined(lanesOf(placed, false)),
      sources: placed,
      zeroMs: this.#zeroMs,
      axis: placed[0]?.view.info.axis,
    }
  }
}
