import type { CaptureRef } from '../../shared/model/capture'
import type { Attempt } from '../../shared/model/run'

/** A capture is counted only when it ends. */
export function isTaking({ verdict, captures }: Attempt, capture: CaptureRef): boolean {
  return verdict === null && capture.source === captures.at(-1)?.source && capture.frames === 0
}
