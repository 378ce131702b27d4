// Where a run is, and how long it still needs.
import type { Progress } from '../../shared/model/run'
import type { Clock } from '../system/clock'
import { type Action, isLoop, type Loop, sizeOf } from './actions'
import { leastDurationMs } from './plan'

/** A list of actions that is under way: a step's own, or one pass of a loop. */
interface Frame {
  actions: Action[]
  at: number
  loop: { action: Loop; index: number; label: string; startedMs: number } | null
}

export class Estimate {
  private frames: Frame[] = []
  private laterMs = 0
  private heldMs = 0

  /** Where waits are not `real`, only the points that have been timed count. */
  constructor(
    private readonly clock: Clock,
    private readonly real: boolean,
  ) {}

  /** `later` are the actions of the steps that follow. */
  beginStep(actions: Action[], later: Action[]): void {
    this.frames = [{ actions, at: 0, loop: null }]
    this.laterMs = this.leastMs(later)
  }

  beginAction(action: Action): void {
    const frame = this.frames.at(-1)
    if (frame) frame.at = Math.max(0, frame.actions.indexOf(action))
  }

  /** `level` is 1 for an outermost loop, and `label` names the point with those of the loops around it. */
  beginPass(level: number, action: Loop, index: number, label: string): void {
    const startedMs = (index > 0 ? this.frames[level]?.loop?.startedMs : undefined) ?? this.workedMs()
    this.frames.splice(level, Infinity, { actions: action.each, at: 0, loop: { action, index, label, startedMs } })
  }

  endLoop(level: number): void {
    this.frames.splice(level)
  }

  /** Leaves the time that a pause takes out of the time that a point takes. */
  async without<T>(pause: Promise<T>): Promise<T> {
    const fromMs = this.clock.nowMs()
    const result = await pause
    this.heldMs += this.clock.nowMs() - fromMs
    return result
  }

  get progress(): Progress {
    const loops = this.frames.flatMap(({ loop }) => loop ?? [])
    return {
      point: loops.at(-1)?.label ?? null,
      number: loops.reduce((before, { action, index }) => before * sizeOf(action) + index, 0) + 1,
      points: loops.reduce((product, { action }) => product * sizeOf(action), 1),
      leftMs: Math.round(this.leftMs(0) + this.laterMs),
      at: new Date(this.clock.dateMs()).toISOString(),
    }
  }

  /** What is left of a frame's list, and of the passes that follow it. */
  private leftMs(level: number): number {
    const frame = this.frames[level]
    if (!frame) return 0
    const { actions, at, loop } = frame
    const current = actions[at]
    const isInside = current !== undefined && isLoop(current) && level + 1 < this.frames.length
    const ownMs = (isInside ? this.leftMs(level + 1) : 0) + this.leastMs(actions.slice(isInside ? at + 1 : at))
    if (!loop) return ownMs
    const passes = sizeOf(loop.action) - loop.index
    const timed = (this.frames[level + 1]?.loop?.startedMs ?? this.workedMs()) - loop.startedMs
    const passMs = loop.index > 0 ? timed / loop.index : Math.max(ownMs, this.leastMs(actions))
    return (isInside ? ownMs : passMs) + (passes - 1) * passMs
  }

  private leastMs(actions: Action[]): number {
    return this.real ? leastDurationMs(actions, true) : 0
  }

  private workedMs(): number {
    return this.clock.nowMs() - this.heldMs
  }
}
