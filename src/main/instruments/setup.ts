import { z } from 'zod'
import { type Band, parseBand, within } from '../../shared/limit'
import type { PlaceChoice } from '../../shared/model/places'
import type { SetupText } from '../gate/approval'
import { YamlNode } from '../system/yaml'
import { DEVICE_VERBS, findTarget, parseDeviceAction, verbOf } from './actions'
import { calibrationSchema, parseCalibration, parseUncertainties, shareCalibrations } from './calibration'
import { CONNECTION_KEYS, parseConnection } from './connection'
import { labgridSection } from './labgrid/keys'
import type { Device, DeviceAction, SafeList } from './model'
import { identifier, parseProfile, version, wireText } from './profile'
import { parseTrip, type Trip, tripSchema } from './trips'
import { parseUnderTest, requireOneSerial, underTestKey } from './under-test'
import { commandsIn, describeValue, nameOf, requestOf } from './wire'

const MAX_TRIPS = 32
const SETUPS_KEPT = 32

export const deviceSchema = z.strictObject({
  ...Object.fromEntries(CONNECTION_KEYS.map((key) => [key, z.unknown().optional()])),
  also: z.unknown().optional(),
  description: z.string().optional(),
  profile: z.string().min(1).optional(),
  params: z.record(identifier, wireText).default({}),
  limits: z.record(z.string(), z.string()).default({}),
  calibration: calibrationSchema.optional(),
  uncertainty: z
    .record(z.string(), z.string(), 'it must give one for each reading, like voltage: 0.05 % + 2 mV')
    .optional(),
  safe: z.unknown().optional(),
  finish: z.unknown().optional(),
  under_test: underTestKey,
  guardian: z.stringbool('it must be true or false').default(true),
})

const glob = z.string().refine((text) => !text.split(/[\\/]/).includes('..'), 'it must stay inside the workspace')
const globs = z.union([glob.transform((one) => [one]), z.array(glob)]).default([])

export const benchSchema = z.strictObject({
  version,
  labgrid: labgridSection.optional(),
  devices: z.record(identifier, deviceSchema).default({}),
  trips: z.array(tripSchema, 'it must be a list, with a dash before each trip').max(MAX_TRIPS).default([]),
  candidate: z.strictObject({ include: globs, exclude: globs }).default({ include: [], exclude: [] }),
})

/** The bench, as bench.yaml and its profiles describe it. */
export interface Setup {
  text: SetupText
  /** In bench.yaml's order. */
  devices: Device[]
  trips: Trip[]
  /** As bench.yaml has it, whichever place has been picked since. */
  labgrid: PlaceChoice | null
  /** What it adds to the candidate, and takes out: globs, or the names of folders. */
  rules: { include: string[]; exclude: string[] }
}

export const isBuiltIn = (reference: string): boolean => /^[a-z0-9-]+$/.test(reference)
export const profileFile = (reference: string): string =>
  isBuiltIn(reference) ? `(profile ${reference})` : reference.replaceAll('\\', '/').replace(/^\.\//, '')

function parseList(node: YamlNode, what: string, device: Device): DeviceAction[] {
  const scope = { devices: [device], self: device }
  const actions = node.items(what).map((item) => parseDeviceAction(item, verbOf(item, DEVICE_VERBS), scope))
  if (actions.length === 0) throw node.error(`${what} is empty.`, 'List its actions, or leave it out.')
  return actions
}

function parseSafe(node: YamlNode | undefined, device: Device): SafeList {
  if (!node) return 'manual'
  if (node.value === 'none' || node.value === 'manual') return node.value
  if (!Array.isArray(node.value)) throw node.error('"safe" is not right.', 'Give a list of actions, none or manual.')
  return parseList(node, '"safe"', device)
}

function parseLimits(node: YamlNode, written: Record<string, string>, device: Device): Map<string, Band> {
  const parse = (name: string, text: string): Band => {
    const target = findTarget(name, { devices: [device], self: device })
    if (target.operation.values || !target.operation.takesValue) {
      throw node
        .get(name)
        .error(`${nameOf(target)} is not set to a number, so it cannot be limited.`, 'Remove the limit.')
    }
    return parseBand(text, target.operation.unit)
  }
  return new Map(
    Object.entries(written).map(([name, text]) => [
      name.replace(/^.*\./, ''),
      node.get(name).read(() => parse(name, text)),
    ]),
  )
}

function requireWithinLimits(node: YamlNode, device: Device): void {
  for (const action of device.finish ?? []) {
    if (action.kind !== 'set' || typeof action.value !== 'number' || requestOf(action).towardsSafe) continue
    const band = device.limits.get(action.operation.name)
    if (band && !within(band, action.value)) {
      const value = describeValue(action.operation, action.value)
      throw node.error(`"finish" sets ${nameOf(action)} to ${value}, outside ${band.text}.`, 'Change one of the two.')
    }
  }
}

/** A reading needs the running codec, and no command of a safe list may wait for that. */
function requireCommandsFirst(node: YamlNode, { profile, safe }: Device): void {
  const kinds = commandsIn(safe).map(({ kind }) => kind === 'measure')
  if (!profile?.codec || !kinds.includes(true) || kinds.lastIndexOf(false) < kinds.indexOf(true)) return
  throw node.error('With a codec, no command of a safe list may follow a reading.', 'Put the readings last.')
}

function parseDevice(name: string, node: YamlNode, { profiles, place }: SetupText, choice: PlaceChoice | null): Device {
  const written = node.as(deviceSchema)
  const found = profiles.find(({ reference }) => reference === written.profile)
  const root = found && YamlNode.parse(found.text, { file: profileFile(found.reference), line: 1 })
  const connection = parseConnection(node, name, choice && { ...choice, place: place ?? choice.place })
  const device: Device = {
    name,
    connection,
    profile: root ? parseProfile(root, found.reference, written.params, connection) : null,
    limits: new Map(),
    safe: 'manual',
    finish: null,
    guardian: written.guardian,
    calibration: parseCalibration(node.get('calibration')),
    uncertainties: new Map(),
  }
  if (device.profile?.codec && found?.codec) {
    const requests = found.codec.fixed.find((each) => each.device === name)?.requests ?? []
    const fixed = new Map(requests.map(([request, hex]) => [request, Buffer.from(hex, 'hex')]))
    device.profile.codec = { ...device.profile.codec, text: found.codec.text, fixed }
  }
  const [safe, finish] = ['safe', 'finish'].map((key) => [node, root].find((owner) => owner?.has(key))?.get(key))
  device.limits = parseLimits(node.get('limits'), written.limits, device)
  device.uncertainties = parseUncertainties(node.get('uncertainty'), device)
  device.safe = parseSafe(safe, device)
  if (safe) requireCommandsFirst(safe, device)
  device.underTest = parseUnderTest(node, written.under_test, device)
  device.finish = finish && !device.underTest ? parseList(finish, '"finish"', device) : null
  if (finish) requireWithinLimits(finish, device)
  if (device.connection.kind === 'external' && (Array.isArray(device.safe) || device.finish)) {
    throw node.error(`Benchgate cannot reach ${name} to run a list on it.`, 'Give it safe: manual or safe: none.')
  }
  return device
}

export function parseSetup(text: SetupText): Setup {
  if (!text.bench) return { text, devices: [], trips: [], labgrid: null, rules: { include: [], exclude: [] } }
  const root = YamlNode.parse(text.bench.text, { file: text.bench.file, line: 1 })
  const written = root.as(benchSchema)
  const { labgrid = null } = written
  const devices = Object.keys(written.devices).map((name) =>
    parseDevice(name, root.get('devices').get(name), text, labgrid),
  )
  shareCalibrations(devices)
  requireOneSerial(root, devices)
  const trips = written.trips.map((_, index) => parseTrip(root.get('trips').get(index), devices))
  return { text, devices, trips, labgrid, rules: written.candidate }
}

const byObject = new WeakMap<SetupText, Setup>()
const byText = new Map<string, Setup>()

/** The bench as it was approved. The same text gives the same objects, and an ending never waits for a parse. */
export function pinnedSetup({ setup: text }: { setup: SetupText }): Setup {
  const known = byObject.get(text)
  if (known) return known
  const key = JSON.stringify(text)
  const setup = byText.get(key) ?? parseSetup(text)
  if (byText.size >= SETUPS_KEPT) byText.clear()
  byText.set(key, setup)
  byObject.set(text, setup)
  return setup
}
