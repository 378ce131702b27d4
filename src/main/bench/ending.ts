// Brings outputs back in order, without letting a silent one hold up the rest.
import { toFailure } from '../../shared/errors'
import { permitProtection } from '../gate/admission'
import { type Condition, judgeSafeList, LEFT_RUNNING, unconfirmed } from '../gate/safety'
import { scopeRefusal } from '../gate/send'
import { isOnLan, labelOf } from '../instruments/connection'
import type { Device } from '../instruments/model'
import { pacingOf } from '../instruments/pacing'
import { commandsIn, requestOf } from '../instruments/wire'
import { withDeadline } from '../system/time'
import type { Access } from './access'
import type { Broker } from './broker'
import { type Attempter, listDeadlineMs, runList } from './lists'
import { POLL_MS } from './measure'
import { deviceOf, approvalOf, labelOfOutput, type Output } from './outputs/output'

/** A device that has not answered by then no longer holds up the next. It leaves room for timers that are late. */
const PATIENCE_MS = 80
/** On a slow bus, a request and its reply take this many bytes' time, and the next unit must not talk over them. */
const EXCHANGE_BYTES = 48
/** Finding and opening a port is the computer's work, and no silence of the device. */
const OPEN_MS = 250

export interface Secured {
  condition: Condition
  /** What was sent and read back. */
  log: string[]
  /** Whether the unit was there, or had nothing to be sent. */
  reached: boolean
}

export interface EndingOptions {
  /** The access for finish lists, at a normal ending. Once its signal aborts, the safe lists take their place. */
  finish: Access | null
  /** Settles when a leased link is back. Null for one that is not leased. */
  leased(output: Output): Promise<void> | null
}

function deferred(): { promise: Promise<void>; resolve(): void } {
  let resolve = (): void => {}
  return { promise: new Promise<void>((done) => (resolve = done)), resolve }
}

interface Slot {
  output: Output
  /** Settles when its list has ended, or has met silence. */
  passed: ReturnType<typeof deferred>
}

/**
 * Times each request of a safe list. At the first silence the next device is let go ahead. If devices further on need
 * the same link, the request gives it up, and is made again when they have had their turn.
 */
function impatient(broker: Broker, device: Device, slot: Slot, sameLink: Slot[]): Attempter {
  const { clock } = broker
  const { paceMs, charDelayMs, byteMs } = pacingOf(device.connection)
  const silenceMs = Math.max(PATIENCE_MS, EXCHANGE_BYTES * (byteMs + charDelayMs))
  const isRemote = isOnLan(device.connection) || device.connection.kind === 'labgrid'
  let stalled = false
  return async (request, access) => {
    if (stalled) return request(access)
    const yielding = new AbortController()
    const stall = (): void => {
      stalled = true
      slot.passed.resolve()
      if (sameLink.length) yielding.abort(null)
    }
    // The device's own pace and gap come before its first byte, and are no silence either.
    const opening = broker.isOpen(device) || isRemote ? 0 : OPEN_MS + (device.profile?.settleMs ?? 0)
    let cancel = clock.after(silenceMs + paceMs + (device.profile?.gapMs ?? 0) + opening, stall)
    const sending = (): void => {
      cancel()
      if (!stalled) cancel = clock.after(silenceMs, stall)
    }
    const replied = (): void => {
      cancel()
      // A reading that is polled until it passes pauses between tries.
      if (!stalled) cancel = clock.after(silenceMs + POLL_MS + paceMs + (device.profile?.gapMs ?? 0), stall)
    }
    try {
      const timed = (signal: AbortSignal): ReturnType<typeof request> =>
        request({ ...access, signal, sending, replied })
      return await (sameLink.length ? withDeadline(yielding.signal, access.signal, clock, timed) : timed(access.signal))
    } catch (error) {
      if (!yielding.signal.aborted) throw error
      await Promise.all(sameLink.map(({ passed }) => passed.promise))
      return await request(access)
    } finally {
      cancel()
    }
  }
}

async function runSafeList(broker: Broker, slot: Slot, slots: Slot[], unhurried: boolean): Promise<Secured> {
  const { output } = slot
  const device = deviceOf(output)
  const { name, safe } = device
  const label = labelOf(device)
  if (!Array.isArray(safe)) return { condition: judgeSafeList(label, safe), log: [], reached: true }
  const access: Access = {
    permit: permitProtection(approvalOf(output), 'safe'),
    // Nothing cuts a safe list short but its own deadline.
    signal: new AbortController().signal,
    real: new Set(output.simulated ? [] : [name]),
    identity: output.identity,
    unhurried,
  }
  const onLink = slots.filter((other) => other.output.link === output.link)
  const attempt = impatient(broker, device, slot, onLink.slice(onLink.indexOf(slot) + 1))
  const outcome = await runList(broker, access, device, safe, listDeadlineMs(device, safe) * onLink.length, attempt)
  return { condition: judgeSafeList(label, outcome), log: outcome.log, reached: broker.isOpen(device) }
}

/** Gives the log of a finish list that did not leave the device running. */
async function runFinishList(broker: Broker, output: Output, access: Access): Promise<Secured | string[]> {
  const device = deviceOf(output)
  if (!device.finish) return []
  // Half a finish list could leave it worse off than none.
  const [refused] = commandsIn(device.finish).flatMap(
    (each) => scopeRefusal(access.permit.approval, requestOf(each)) ?? [],
  )
  if (refused) return [`The finish list was not run. ${refused.message}`]
  const deadlineMs = 2 * listDeadlineMs(device, device.finish)
  const { log, faults } = await runList(broker, access, device, device.finish, deadlineMs, (request, given) =>
    request(given),
  )
  return faults.length || access.signal.aborted ? log : { condition: LEFT_RUNNING, log, reached: true }
}

/** Runs the lists of outputs in the order given. None of the promises fails. */
export function secureInOrder(
  broker: Broker,
  outputs: Output[],
  { finish, leased }: EndingOptions,
): { output: Output; secured: Promise<Secured> }[] {
  const slots = outputs.map((output): Slot => ({ output, passed: deferred() }))
  // No labgrid place waits for another.
  const turns = new Map<string | undefined, Promise<void>>()
  const secure = async (slot: Slot): Promise<Secured> => {
    const { output, passed } = slot
    const [before, back] = [turns.get(output.setup.place), leased(output)]
    // No other device waits while a leased command cleans up.
    if (!back) turns.set(output.setup.place, passed.promise)
    try {
      if (before) await before
      if (back) await back
      const finished = finish && !finish.signal.aborted ? await runFinishList(broker, output, finish) : []
      if (!Array.isArray(finished)) return finished
      const secured = await runSafeList(
        broker,
        slot,
        slots,
        finish !== null && !finish.signal.aborted && !finished.length,
      )
      return { ...secured, log: [...finished, ...secured.log] }
    } catch (error) {
      return { condition: unconfirmed(labelOfOutput(output), toFailure(error).message), log: [], reached: true }
    } finally {
      passed.resolve()
    }
  }
  return slots.map((slot) => ({ output: slot.output, secured: secure(slot) }))
}
