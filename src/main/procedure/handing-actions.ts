import { z } from 'zod'
import { isGatable, requireGatable } from '../bench/gated/gateway'
import { DEFAULT_GRACE_MS, type LeaseTerms } from '../bench/lease/lease'
import { checkKeys, findDevice, parseTimeMs } from '../instruments/actions'
import type { Device } from '../instruments/model'
import type { YamlNode } from '../system/yaml'
import { actionKeys, type Expectation, guardBandKey, requirementKey } from './expectation'

const MAX_GRACE_MS = 60_000

export interface RunAction extends LeaseTerms {
  kind: 'run'
  command: string | string[]
  check: Expectation
  /** Whether the readings that it reports have guard bands. */
  guardsReadings?: boolean
}

const text = z.string().min(1, 'it must not be empty')
const oneOrMore = z.union([text.transform((one) => [one]), z.array(text)])
const commonKeys = { ...actionKeys, on_fail: checkKeys.on_fail, requirement: requirementKey }
const inside = (glob: string): boolean => !/^([\\/]|[a-z]:)/i.test(glob) && !glob.split(/[\\/]/).includes('..')

export const EXIT_CHECK: Expectation = {
  limit: { kind: 'band', min: 0, max: 0, unit: '', text: '0' },
  warn: null,
  as: null,
  continueOnFail: false,
}

export const runSchema = z.strictObject({
  run: z.union([text, z.array(z.string()).min(1)], 'it must be a command, or a list of its words'),
  devices: oneOrMore.optional(),
  timeout: text.optional(),
  grace: text.optional(),
  collect: oneOrMore.refine((globs) => globs.every(inside), 'it must stay inside the workspace').optional(),
  gated: z.stringbool('it must be true or false').default(false),
  tap: z.stringbool().default(false),
  guard_band: guardBandKey,
  ...commonKeys,
})

export function parseRun(node: YamlNode, devices: Device[]): RunAction {
  const keys = node.as(runSchema)
  const graceMs = keys.grace ? parseTimeMs(keys.grace) : DEFAULT_GRACE_MS
  if (graceMs > MAX_GRACE_MS) throw node.get('grace').error('Stop may wait at most 60 s for a command.', 'Shorten it.')
  const named = keys.devices && [...new Set(keys.devices)].map((name) => findDevice(name, devices))
  if (keys.gated) node.get('devices').read(() => named?.forEach(requireGatable))
  return {
    kind: 'run',
    command: keys.run,
    devices: named ?? (keys.gated ? devices.filter(isGatable) : devices),
    gated: keys.gated,
    tap: keys.tap,
    collect: keys.collect ?? null,
    timeoutMs: keys.timeout ? parseTimeMs(keys.timeout) : null,
    graceMs,
    guardsReadings: keys.guard_band,
    check: { ...EXIT_CHECK, continueOnFail: keys.on_fail === 'continue', requirement: keys.requirement },
  }
}
