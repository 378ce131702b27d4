import { BenchError } from '../../shared/errors'
import { parseBand } from '../../shared/limit'
import type { Step } from '../../shared/model/procedure'
import { asksForReading, type Measurement } from '../../shared/model/run'
import { formatQuantity, parseTyped } from '../../shared/quantity'
import { DEFAULT_GRACE_MS } from '../bench/lease/lease'
import { isGatable } from '../bench/gated/gateway'
import { allowsGated } from '../gate/approval'
import { type Subject, toMeasurement } from '../gate/reading'
import type { Device } from '../instruments/model'
import type { Ask } from './actions'
import type { AttemptContext } from './attempt-context'
import { EXIT_CHECK, type RunAction } from './handing-actions'
import type { Prompts, Response } from './prompts'

/** What was typed for each of the ranges that a step states. */
export function typedReadings(step: Step, given: Response): Measurement[] {
  const typed = (given.kind === 'done' || given.kind === 'failed' ? given.readings : null) ?? []
  if (given.kind === 'done' && asksForReading(step) && !step.ranges.some((_, index) => typed[index]?.trim())) {
    throw new BenchError('input', 'This step asks for a reading.', 'Type it, or skip the step.')
  }
  return step.ranges.flatMap((range, index) => {
    const raw = typed[index]?.trim()
    const limit = parseBand(range.limit)
    const subject: Subject = {
      name: `Reading (${range.text})`,
      unit: limit.unit,
      origin: 'operator',
      check: { limit, warn: null },
      raw,
    }
    return raw ? [toMeasurement(subject, parseTyped(raw, limit.unit), Date.now())] : []
  })
}

/** A command in a step's prose names no devices, so it gets all that it may have. A rehearsal has no leases. */
export function commandOf(
  { commands }: Step,
  { command: index, gated: chosen }: Extract<Response, { kind: 'command' }>,
  { broker, access, devices, rehearsal }: AttemptContext,
): RunAction {
  const command = commands[index]
  if (!command) throw new BenchError('input', 'The step has no such command.', 'Pick one of its commands.')
  const { approval } = access.permit
  const gated = chosen ?? (rehearsal || (!approval.leases && allowsGated(approval)))
  if (rehearsal && !gated) throw new BenchError('refused', 'A rehearsal runs only gated commands.', 'Run it gated.')
  const refusalOf = (wanted: Device[]): BenchError | null =>
    gated ? broker.gatedRefusal(access, wanted) : broker.leaseRefusal(access, wanted)
  const refusal = refusalOf([])
  if (refusal) throw refusal
  return {
    kind: 'run',
    command,
    devices: devices.filter((device) => !refusalOf([device]) && (!gated || isGatable(device))),
    gated,
    tap: false,
    collect: null,
    timeoutMs: null,
    graceMs: DEFAULT_GRACE_MS,
    check: EXIT_CHECK,
  }
}

export function questionOf({ question, form, unit, check: { limit, warn } }: Ask): Parameters<Prompts['ask']>[0] {
  return form === 'yes-no' ? { kind: form, question } : { kind: 'reading', question, unit, limit, warn }
}

/** Null for an answer that gives no value, such as a skip. */
export function answerTo(action: Ask, given: Response): Measurement | null {
  const { question, form, unit, check } = action
  const subject: Subject = { name: check.as ?? question, unit, origin: 'operator', check }
  if (given.kind === 'failed') {
    const text = form === 'yes-no' ? undefined : given.readings?.[0]?.trim()
    if (!text && !check.requirement) return null
    const typed = text ? answerTo(action, { kind: 'reading', text }) : null
    const reading = typed ?? toMeasurement(subject, { missing: '' }, Date.now())
    // The operator's statement overrides a reading that is within its limit.
    const reason = reading.verdict === 'FAIL' ? reading.reason : 'The operator marked it as failed.'
    return { ...reading, verdict: 'FAIL', judged: true, marginal: false, reason }
  }
  if (given.kind === 'yes-no') return toMeasurement(subject, given.yes ? 'yes' : 'no', Date.now())
  if (given.kind !== 'reading') return null
  const reading = form === 'text' ? given.text : parseTyped(given.text, unit)
  if (typeof reading !== 'string' && reading.unit !== unit) {
    throw new BenchError('input', `${formatQuantity(reading)} is not a bare number.`, 'Leave the unit out.')
  }
  return toMeasurement({ ...subject, raw: given.text }, reading, Date.now())
}
