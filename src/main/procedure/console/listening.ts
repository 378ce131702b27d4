import type { Measurement } from '../../../shared/model/run'
import { convert, type Quantity, readQuantity } from '../../../shared/quantity'
import type { Access } from '../../bench/access'
import type { Broker } from '../../bench/broker'
import { isDeviceFault } from '../../bench/measure'
import { type Subject, toMeasurement } from '../../gate/reading'
import { quote } from '../../instruments/reply'
import { abortable, sleep } from '../../system/time'
import type { Console } from './consoles'
import type { Listen } from './listen-action'
import { PATTERN_MS, type Search, searchLines } from './pattern'
import type { Breach } from './transcript'

const POLL_MS = 20
const REOPEN_MS = 100
/** While this process is held up, bytes wait unread. So one round counts for no more silence than this. */
const MAX_ROUND_MS = 2 * POLL_MS
/** After forbidden text, the rest of the boot is awaited for its log until this long a silence, but no longer than so. */
const AFTER_BREACH = { quietMs: 500, mostMs: 2000 }
const MAX_VALUE_CHARS = 500

type Reading = Quantity | string | { missing: string }

/** A value that is only named is recorded. Otherwise, that the line came is a check. */
export function listenSubject({ device, match, unit, check }: Listen): Subject {
  const name = check.as ?? `${device.name} says ${match}`
  return { name, unit, origin: 'device', check, device: device.name, judged: !check.as }
}

function readingOf({ unit, check, isPattern }: Listen, text: string): Reading {
  if (!isPattern) return text
  const quantity = /^0x[\da-f]{1,13}$/i.test(text) ? { value: Number(text), unit: '' } : readQuantity(text)
  const wantsNumber = unit !== '' || Boolean(check.computed?.limit) || (check.limit ?? check.warn)?.kind === 'band'
  // A version such as 2.10 is no number.
  if (!wantsNumber) return check.as && !check.limit && String(quantity?.value) === text ? (quantity as Quantity) : text
  const value = quantity && convert(quantity, unit)
  return value === null ? { missing: `${quote(text)} is not a number${unit && ` in ${unit}`}.` } : { value, unit }
}

/** Reads the console up to the first line that fits. */
async function findLine(action: Listen, console: Console, signal: AbortSignal): Promise<Measurement | null> {
  const { match, isPattern } = action
  const lines = console.unread.splice(0)
  if (lines.length === 0) return null
  const index = isPattern ? -1 : lines.findIndex((line) => line.includes(match))
  const plain: Search = index < 0 ? null : { index, value: lines[index] ?? '' }
  const found = isPattern ? await abortable(searchLines(match, lines), signal) : plain
  if (found === null) return null
  if (found === 'slow') {
    const missing = `The pattern took over ${PATTERN_MS / 1000} s. Simplify it: a repeat inside a repeat, as in (a+)+, can take for ever.`
    return toMeasurement(listenSubject(action), { missing }, Date.now())
  }
  console.unread = lines.slice(found.index + 1).concat(console.unread)
  return toMeasurement(
    { ...listenSubject(action), raw: lines[found.index] },
    readingOf(action, found.value),
    Date.now(),
  )
}

/** `doubt` is why it may not all have been heard. */
function judgeForbidden({ device, forbid }: Listen, [first]: Breach[], doubt: string | null): Measurement {
  const name = `${device.name} never says ${forbid.join(' or ')}`
  const check = { limit: null, warn: null }
  const subject: Subject = { name, unit: '', origin: 'device', check, device: device.name, judged: true }
  if (!first) return toMeasurement(subject, doubt ? { missing: doubt } : 'not said', Date.now())
  const line = first.line.slice(0, MAX_VALUE_CHARS)
  const reason = first.count > 1 ? `It is the first of ${first.count} such lines.` : 'That text is forbidden.'
  return { ...toMeasurement({ ...subject, raw: line }, line, Date.now()), verdict: 'FAIL', reason }
}

/** Rides out the device leaving the bus and coming back, as it does after being flashed. */
export async function listen(
  broker: Broker,
  access: Access,
  console: Console,
  action: Listen,
): Promise<{ line: Measurement | null; forbidden: Measurement | null }> {
  const { device, match, isPattern, forbid, withinMs, quietMs } = action
  const { clock } = broker
  const { transcript, log } = console
  let deadlineMs = clock.nowMs() + withinMs
  let line: Measurement | null = null
  let fault: string | null
  let [lookedMs, silenceMs] = [clock.nowMs(), 0]
  log.cite()
  for (;;) {
    try {
      console.add(await broker.listen(access, device, deadlineMs))
      fault = null
      line ??= await findLine(action, console, access.signal)
    } catch (error) {
      if (!isDeviceFault(error)) throw error
      fault = `${error.message} ${error.next}`
    }
    const isBreached = transcript.isBreached(forbid)
    if (isBreached) deadlineMs = Math.min(deadlineMs, clock.nowMs() + AFTER_BREACH.mostMs)
    const nowMs = clock.nowMs()
    const wasSilent = transcript.heardMs < lookedMs
    silenceMs = wasSilent ? silenceMs + Math.min(nowMs - lookedMs, MAX_ROUND_MS) : 0
    // Forbidden text may have come just before the deadline, and still be unread.
    const isLate = (forbid.length ? lookedMs : nowMs) >= deadlineMs
    lookedMs = nowMs
    const isOver = line && !fault && (forbid.length === 0 || silenceMs >= (quietMs ?? Infinity))
    if (isOver || (isBreached && silenceMs >= AFTER_BREACH.quietMs) || isLate) break
    await sleep(fault ? REOPEN_MS : POLL_MS, access.signal, clock)
  }
  if (!fault) broker.heardOut(access, device)
  if (forbid.length) transcript.flush()
  const breaches = transcript.takeBreaches(forbid)
  const missing =
    fault ?? `No line ${isPattern ? 'fitting' : 'holding'} ${quote(match)} came within ${withinMs / 1000} s.`
  const doubt = fault ? `${device.name} could not be heard to the end. ${fault}` : log.failure
  return {
    line: line ?? (breaches.length ? null : toMeasurement(listenSubject(action), { missing }, Date.now())),
    forbidden: breaches.length || (line && forbid.length) ? judgeForbidden(action, breaches, doubt) : null,
  }
}
