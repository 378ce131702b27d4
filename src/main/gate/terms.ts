// May this be approved?
import { BenchError } from '../../shared/errors'
import { type Band, contains } from '../../shared/limit'
import { type Approval, approvedDevice } from './approval'
import type { Request } from './send'

const unsound = (message: string, next: string): BenchError => new BenchError('input', message, next)

export function narrowingRefusal(name: string, wanted: Band, widest: Band | undefined): BenchError | null {
  if (!widest || contains(widest, wanted)) return null
  const message = `${wanted.text} goes beyond the limit of ${name} in bench.yaml, ${widest.text}.`
  return unsound(message, 'An approval can only narrow a limit. To widen it, edit bench.yaml.')
}

/** `watching` is what the bench's trips ask of their devices. An approval that can drive anything must allow it. */
export function termsRefusal(approval: Approval, watching: Request[]): BenchError | null {
  if (approval.leases && approval.standing) {
    return unsound(
      'An approval of leases cannot stand through changes to the code.',
      'Allow only gated commands, or do not let it stand.',
    )
  }
  if (!approval.leases && approval.classes.every((each) => each === 'read')) return null
  for (const { device, class: needed } of watching) {
    if (!approvedDevice(approval, device)) return unsound(`A trip watches ${device}, which is left out.`, 'Include it.')
    if (!approval.classes.includes(needed))
      return unsound(`A trip on ${device} needs the class "${needed}".`, 'Allow it.')
  }
  return null
}
