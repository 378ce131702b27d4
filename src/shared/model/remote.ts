// What is seen of the bench from another room: the watching address, and the webhook.
import { z } from 'zod'
import type { Failure } from '../errors'
import type { Need } from '../loop-need'
import type { RunProgress } from '../progress'
import type { BenchView } from './bench'
import type { LoopRun } from './loop'
import type { WatchView as MonitorWatch } from './monitor'
import type { Measurement, Run, Verdict } from './run'
import type { PlaceRun } from './places'

const nothing = z.strictObject({})

/** Calls on the console itself. Neither a workspace's owner nor the watching address serves them. */
export const REMOTE_CALLS = {
  'watching.set': z.strictObject({
    on: z.boolean().optional(),
    port: z.number().optional(),
    /** Locks out whoever has the address as it is now. */
    newSecret: z.boolean().optional(),
  }),
  /** Null removes it. */
  'webhook.set': z.strictObject({ url: z.string().max(4096).nullable() }),
  'webhook.test': nothing,
}

export interface RemoteResults {
  'watching.set': null
  'webhook.set': null
  'webhook.test': null
}

export interface WatchingAddress {
  on: boolean
  port: number
  /** As in "user@computer", for a tunnel. */
  login: string
  /** With its secret. Null while it is off. */
  url: string | null
  /** Why this process does not serve it, although it is on. */
  failure: Failure | null
}

/** It never holds the URL, which is a secret. */
export interface WebhookStatus {
  /** Enough of the host's name to know it by. Null when no webhook is set. */
  receiver: string | null
  deliveredAt: string | null
  /** The messages that did not arrive since the last good test, oldest first. */
  missed: { at: string; text: string; reason: string }[]
  /** Why the setting cannot be read. */
  failure: Failure | null
}

export interface RemoteState {
  watching: WatchingAddress
  webhook: WebhookStatus
}

/** What is wrong with the webhook, in a sentence. */
export function webhookTrouble({ missed, failure }: WebhookStatus): string | null {
  if (failure) return `The webhook is told nothing. ${failure.message}`
  const last = missed.at(-1)
  if (!last) return null
  return `The webhook missed ${missed.length === 1 ? 'a message' : `${missed.length} messages`}. ${last.reason}`
}

export const tunnelCommand = (port: number, login: string): string => `ssh -N -L ${port}:127.0.0.1:${port} ${login}`

export interface WatchedRun extends Pick<
  Run,
  'id' | 'procedure' | 'status' | 'rehearsal' | 'simulated' | 'serial' | 'endedAt' | 'activity'
> {
  /** Null until its record is written. */
  verdict: Verdict | null
  judgedNothing: boolean
  marginal: boolean
  /** How it ended, and what went wrong with its record. */
  ending: string | null
  progress: Omit<RunProgress, 'latest'> | null
  /** The step in focus, in Markdown. */
  step: string | null
  /** Whether it waits for an answer from the person at the bench. */
  waiting: boolean
  /** The names that have had a reading which did not pass, and the newest such reading of the last few. */
  fellShort: string[]
  shortfalls: Measurement[]
  /** The newest reading of each of a few names, but for those in `shortfalls`. */
  latest: Measurement[]
}

/** All that a watcher gets to know. */
export interface WatchState {
  /** By the clock of the bench's computer, which the times in here come from too. */
  nowMs: number
  title: string
  bench: Pick<BenchView, 'state' | 'devices' | 'trips' | 'places' | 'simulated'> & { interrupted: boolean }
  /** The run under way, or the last one. */
  run: WatchedRun | null
  /** In its stead, a validation on several labgrid places. */
  places: Omit<PlaceRun, 'run' | 'bench' | 'failure'>[]
  /** Who has the bench, if it is not a run. */
  heldBy: 'panel' | 'agent' | 'command' | null
  monitor: Pick<MonitorWatch, 'device' | 'channels'>[]
  loop: (Pick<LoopRun, 'status' | 'outcome'> & { iteration: number; activity: string | null }) | null
  needs: Need[]
  /** Why the ledger or the workspace cannot be used. */
  failure: string | null
}

/** What each call on the watching address gives. There are no others. */
export interface WatcherResults {
  'watch.state': WatchState
  'bench.stop': Pick<BenchView, 'state'>
}
