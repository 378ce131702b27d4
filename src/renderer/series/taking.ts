import type { CaptureRef } from '../../shared/model/capture'
import type { Attempt } from '../../shared/model/run'

/** A capture is counted only when it ends. One inside a loop goes on for as long as its step. */
export function isTaking({ verdict, captures }: Attempt, capture: CaptureRef): boolean {
  if (capture.passes) return verdict === null
  return verdict === null && capture.source === captures.at(-1)?.source && capture.frames === 0
}
