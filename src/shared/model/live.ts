import type { InstrumentKind } from './profiles'
import { z } from 'zod'
import type { Failure } from '../errors'
import type { Listing, OperationScope, Unit } from './gate'
import type { Measurement } from './run'

export const CONNECTION_KINDS = [
  'serial',
  'usb',
  'hid',
  'tcp',
  'vxi11',
  'modbus-tcp',
  'rfc2217',
  'visa',
  'labgrid',
  'simulator',
  'external',
] as const
export type ConnectionKind = (typeof CONNECTION_KINDS)[number]

export const LINE_ENDS = { LF: '\n', CR: '\r', CRLF: '\r\n', none: '' } as const
export type LineEnd = keyof typeof LINE_ENDS

const name = z.string().min(1).max(200)
const oneLine = z
  .string()
  .trim()
  .max(1000)
  .regex(/^\P{Cc}*$/u, 'must be one line')
/** An empty value is left out. */
const fields = z.record(name, oneLine)

export const LIVE_CALLS = {
  'live.survey': z.strictObject({}),
  'live.profiles': z.strictObject({}),
  /** `connection` is what stands under its kind in bench.yaml: a model, a description, or keys such as `baud`. */
  'live.add': z.strictObject({
    name: oneLine,
    kind: z.enum(CONNECTION_KINDS),
    connection: z.union([oneLine, fields]),
    profile: oneLine.optional(),
    params: fields.optional(),
    limits: fields.optional(),
    safe: z.literal('none').optional(),
  }),
  /** With no operation, all that can be read. */
  'panel.read': z.strictObject({ device: name, operation: name.optional() }),
  'panel.set': z.strictObject({ device: name, operation: name, value: name }),
  'panel.do': z.strictObject({ device: name, operation: name }),
  'panel.release': z.strictObject({}),
  /** Opens the device and shows its traffic. */
  'terminal.listen': z.strictObject({ device: name }),
  /** Hex goes as it is, with no line end. */
  'terminal.send': z.strictObject({
    device: name,
    format: z.enum(['text', 'hex']),
    data: z.string().max(4096),
    end: z.enum(['LF', 'CR', 'CRLF', 'none']),
  }),
  'terminal.clear': z.strictObject({ device: name }),
}

export interface LiveResults {
  'live.survey': Survey
  'live.profiles': { profiles: ProfileChoice[]; simulators: string[] }
  'live.add': null
  'panel.read': null
  'panel.set': null
  'panel.do': null
  'panel.release': null
  'terminal.listen': null
  'terminal.send': null
  'terminal.clear': null
}

export interface Control extends Pick<OperationScope, 'name' | 'class' | 'unit' | 'values' | 'takesValue' | 'limit'> {
  /** Whether it can be read without changing anything. */
  readable: boolean
}

export interface LiveDevice {
  name: string
  kind: ConnectionKind
  /** "Serial COM4, 9600 baud" */
  connection: string
  profile: string | null
  /** The line end that its profile uses. */
  end: LineEnd
  /** The key of the listed unit that it is, if one is. */
  unit: string | null
  /** With the limits of the approval, where one covers it. */
  controls: Control[]
}

export interface LiveUnit extends Unit {
  /** The keys that name it in bench.yaml. */
  selector: Record<string, string>
}

export interface Survey extends Listing {
  units: LiveUnit[]
  devices: LiveDevice[]
  /** Why the panel and the terminal would be refused now. */
  refusal: Failure | null
}

export interface ProfileChoice {
  /** As bench.yaml names it. */
  reference: string
  builtIn: boolean
  description: string
  kind: InstrumentKind | 'other'
  models: string[]
  notes: string | null
  simulator: string | null
  /** The names in its templates, with their defaults. */
  params: Record<string, string>
  /** The operations that take a number, and so can be limited. */
  settings: { name: string; unit: string }[]
}

/** Bytes that went one way with no pause. */
export interface Traffic {
  id: number
  at: string
  direction: 'sent' | 'received'
  hex: string
}

/** What the operator has done by hand. */
export interface PanelView {
  /** `driving`: a device is armed, so nothing else starts until the panel is released. */
  status: 'idle' | 'reading' | 'driving'
  byAgent: boolean
  /** The devices that it has open. */
  open: string[]
  /** Those whose traffic is being shown. */
  listening: string[]
  /** The last reading of each operation since its device was last driven or released, by `device.operation`. */
  readings: Record<string, Measurement>
  /** The end of each device's traffic. */
  traffic: Record<string, Traffic[]>
  /** Changes when something is plugged in or pulled out. */
  plugs: number
}
