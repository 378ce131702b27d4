import { BenchError } from '../../../shared/errors'
import type { PlaceChoice } from '../../../shared/model/places'
import type { Ticket } from '../../bench/bench'
import type { PlaceRequest, Use } from '../../bench/places/places'
import { type Approval, approvedDevice } from '../../gate/approval'
import { atPlace } from '../../gate/places'
import { pinnedSetup } from '../../instruments/setup'
import { lastPlace, type Start } from '../../procedure/course'
import type { Caller, Core } from '../core/core'

export const noLabgrid = (): BenchError =>
  new BenchError(
    'input',
    'No approved device is a resource of a labgrid place.',
    'Give bench.yaml a "labgrid" section and such a device, and approve it.',
  )

/** The places that an approval's devices are at. Null if none of them is labgrid's. */
export function choiceOf(approval: Approval | undefined): PlaceChoice | null {
  if (!approval) return null
  const { labgrid, devices } = pinnedSetup(approval)
  const isUsed = devices.some(({ name, connection }) => connection.kind === 'labgrid' && approvedDevice(approval, name))
  return isUsed ? labgrid : null
}

/** The place where a finish list has left something on, whose trips are being watched. */
export function watchedPlace({ bench: { outputs } }: Core): string | null {
  const running = outputs.all.filter((output) => output.leftRunning && outputs.isOwn(output))
  return running.find((output) => output.setup.place && pinnedSetup(output).trips.length)?.setup.place ?? null
}

export const leftRunningAt = (place: string): BenchError =>
  new BenchError('busy', `Something is left running at ${place}, whose trips are being watched.`, 'Press Stop first.')

/** What follows on from a run is done at that run's labgrid place. */
export function placeWanted({ ledger, bench }: Core, { place, procedure, from, retryOf }: Start): string | undefined {
  const choice = choiceOf(ledger.state.newest?.approval)
  if (place || !choice || choice.place || (procedure === 'validation' && !from && !retryOf)) return place
  const retried = ledger.state.runs.find(({ run }) => run.id === retryOf)?.run.place
  const inUse = procedure === 'shutdown' ? bench.turn?.access.permit.approval.setup.place : undefined
  return retried ?? inUse ?? lastPlace(ledger.state)
}

/** Acquires a place, and looks whether its addresses are those of simulators. */
export async function takePlace(core: Core, request: PlaceRequest): Promise<Use> {
  const use = await core.places.take(request)
  const approval = core.ledger.state.newest?.approval
  if (approval) await core.wiring.findSimulators(pinnedSetup(atPlace(approval, use.place)).devices)
  return use
}

interface Want extends Pick<PlaceRequest, 'waits' | 'admit'> {
  name?: string | null
  caller: Caller
  ticket: Ticket
  /** A shutdown goes on without a place, so that its manual steps can always be read out. */
  optional?: boolean
}

/** Has a labgrid place, if the bench needs one, for as long as it takes `begin` to give some work the bench. */
export async function withPlace<T>(core: Core, want: Want, begin: (place: string | null) => Promise<T>): Promise<T> {
  const choice = choiceOf(core.ledger.state.newest?.approval)
  if (!choice) return want.name && core.ledger.state.newest ? Promise.reject(noLabgrid()) : begin(null)
  const signal = AbortSignal.any([want.ticket, core.leaving(want.caller)])
  await core.refresh()
  try {
    want.admit()
  } catch {
    // `begin` meets the same refusal, and signs it.
    return begin(null)
  }
  const waiting = core.places.states.find(({ state }) => state === 'waiting')
  if (waiting && !want.optional) throw new BenchError('busy', waiting.detail, 'Let that work begin, or press Stop.')
  const watched = watchedPlace(core)
  if (watched && (want.name ?? watched) !== watched) throw leftRunningAt(watched)
  const name = want.name ?? core.bench.turn?.access.permit.approval.setup.place ?? watched
  const use = await takePlace(core, { ...want, choice, name, signal }).catch((error: unknown) =>
    want.optional && !signal.aborted ? null : Promise.reject(error),
  )
  try {
    return await begin(use?.place ?? null)
  } finally {
    await use?.done()
  }
}
