import type { PlaceState } from '../../../shared/model/places'
import type { Lock } from './store'

export interface LockFacts {
  /** Whether this process is at work there. */
  inUse: boolean
  /** Whether it is another workspace's. */
  isAnothers: boolean
  whyKept: string | null
  /** Why its last release failed. */
  failure: string | null
}

export function describeLock({ place: name, lost, owner }: Lock, facts: LockFacts): PlaceState {
  const say = (state: PlaceState['state'], words: string): PlaceState => ({
    name,
    state,
    detail: `The place ${name} ${words}`,
  })
  if (facts.failure) return say('kept', `could not be released. ${facts.failure} Stop tries again.`)
  const exposed = ` Others can take it, though ${facts.whyKept}. Run \`benchgate stop\` as soon as labgrid is running.`
  if (lost) return say('lost', `was lost. ${lost}${facts.whyKept ? exposed : ''}`)
  if (facts.inUse) return say('held', 'is held.')
  if (facts.whyKept)
    return say(
      'kept',
      `is kept, because ${facts.whyKept}. Stop releases it if that reads back as off, and so does your word that it is safe.`,
    )
  return facts.isAnothers
    ? say('held', `is held by ${owner.workspace}.`)
    : say('kept', 'is still held. Stop releases it.')
}
