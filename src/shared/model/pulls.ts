export const MERGE_STRATEGIES = ['squash', 'merge', 'rebase'] as const
export type MergeStrategy = (typeof MERGE_STRATEGIES)[number]

/** `held`: it waits for a person, and the next start takes it up. `left`: the loop has given it up. */
export const PULL_STATES = ['working', 'checking', 'repairing', 'held', 'merged', 'left'] as const
/** `aborted`: it ended with no verdict on the code, as when it was cancelled. */
export const CHECK_STATES = ['pending', 'passed', 'failed', 'aborted', 'skipped'] as const

export interface Check {
  name: string
  state: (typeof CHECK_STATES)[number]
}

/** One branch of the `continuous` pattern, on its way to being merged. */
export interface Pull {
  branch: string
  base: string
  title: string
  state: (typeof PULL_STATES)[number]
  /** What it waits for, or how it ended. */
  detail: string
  /** Null with no remote, and until the pull request is open. */
  number: number | null
  url: string | null
  checks: Check[]
  repairs: number
  /** The iterations of this run that worked on it. */
  iterations: number[]
  /** The commit that the merge made. */
  merge: string | null
}

export const nameOf = ({ number, branch }: Pull): string =>
  number === null ? `Branch ${branch}` : `Pull request #${number}`

export const PULL_STATE_NAMES: Record<Pull['state'], string> = {
  working: 'Implementing',
  checking: 'Checking',
  repairing: 'Repairing',
  held: 'Needs you',
  merged: 'Merged',
  left: 'Not merged',
}

export const describePull = (pull: Pull): string => `${nameOf(pull)}: ${PULL_STATE_NAMES[pull.state].toLowerCase()}.`
