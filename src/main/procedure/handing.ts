import type { Measurement } from '../../shared/model/run'
import { commandText, type LeaseOutcome } from '../bench/lease/lease'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { isDeviceFault } from '../bench/measure'
import { type Subject, toMeasurement } from '../gate/reading'
import { quote } from '../instruments/reply'
import { sleep } from '../system/time'
import type { Listen, RunAction } from './handing-actions'

const REOPEN_MS = 200
/** How a POSIX shell says that it could not start the program, which tells nothing of the unit under test. */
const NOT_STARTED = [126, 127]

export const SKIPPED = { missing: 'A rehearsal skips it.' }

export function subjectOf(action: RunAction | Listen): Subject {
  return action.kind === 'run'
    ? { name: 'exit code', unit: '', origin: 'command', check: action.check, raw: commandText(action.command) }
    : {
        name: `${action.device.name} says ${action.match}`,
        unit: '',
        origin: 'device',
        check: action.check,
        device: action.device.name,
        judged: true,
      }
}

export function judgeExit(action: RunAction, { exitCode, timedOut }: LeaseOutcome): Measurement {
  const missing = (reason: string): Measurement => toMeasurement(subjectOf(action), { missing: reason }, Date.now())
  if (exitCode === null)
    return missing(timedOut ? `It did not end within ${(action.timeoutMs ?? 0) / 1000} s.` : 'It was stopped.')
  if (NOT_STARTED.includes(exitCode)) return missing('The program could not be started. See its output.')
  return toMeasurement(subjectOf(action), { value: exitCode, unit: '' }, Date.now())
}

/** Rides out the device leaving the bus and coming back, as it does after being flashed. */
export async function listen(broker: Broker, access: Access, action: Listen): Promise<Measurement> {
  const { device, match, withinMs } = action
  const deadline = broker.clock.nowMs() + withinMs
  let missing = `No line holding ${quote(match)} came within ${withinMs / 1000} s.`
  do {
    try {
      const line = await broker.listen(access, device, (each) => each.includes(match), deadline)
      if (line !== null) return toMeasurement({ ...subjectOf(action), raw: line }, line, Date.now())
    } catch (error) {
      if (!isDeviceFault(error)) throw error
      missing = `${error.message} ${error.next}`
      await sleep(REOPEN_MS, access.signal, broker.clock)
    }
  } while (broker.clock.nowMs() < deadline)
  return toMeasurement(subjectOf(action), { missing }, Date.now())
}
