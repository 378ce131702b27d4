import path from 'node:path'
import { z } from 'zod'
import { BENCH_STATES, type BenchState } from '../../shared/model/bench'
import type { Site } from '../station/station'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import { coalesced } from '../system/time'

const deviceSchema = z.object({
  name: z.string(),
  state: z.enum(BENCH_STATES),
  detail: z.string(),
  stated: z.boolean(),
  simulated: z.boolean(),
  since: z.string(),
  /** The grant that it was last driven under, whose safe list applies. */
  grant: z.string(),
  /** LIVE on purpose, after its finish list. */
  leftRunning: z.boolean(),
})
export type DeviceRecord = z.infer<typeof deviceSchema>

const postSchema = z.object({ address: z.string(), startedAt: z.string() })

const schema = z.object({
  version: VERSION_1,
  crashed: z.boolean(),
  guardian: postSchema.nullable().default(null),
  devices: z.array(deviceSchema),
})

export function worstState(states: BenchState[]): BenchState {
  return BENCH_STATES.findLast((state) => states.includes(state)) ?? 'IDLE'
}

/** The state of each device that has been driven, kept in the station. */
export class DeviceStates {
  readonly devices = new Map<string, DeviceRecord>()
  /** An owner died with the bench armed, and the operator has not reconciled since. */
  crashed = false
  /** Where the guardian listens, from the arming until the safe lists have run. */
  guardian: z.infer<typeof postSchema> | null = null

  private constructor(private readonly file: string | null) {}

  static inMemory(): DeviceStates {
    return new DeviceStates(null)
  }

  /** With no owner alive, a device that is still armed was left so by a crash. */
  static async open(site: Site, ownerAlive: boolean): Promise<DeviceStates> {
    const file = path.join(site.store, 'bench.json')
    const states = new DeviceStates(file)
    const stored = await readStored(file, schema)
    states.crashed = stored?.crashed ?? false
    states.guardian = stored?.guardian ?? null
    for (const device of stored?.devices ?? []) {
      if (device.state === 'LIVE' && !device.leftRunning && !ownerAlive) {
        device.state = 'UNKNOWN'
        device.detail = `Benchgate ended while ${device.name} was being driven. It may still be on.`
        states.crashed = true
      }
      states.devices.set(device.name, device)
    }
    return states
  }

  readonly save = coalesced(async (): Promise<void> => {
    const stored = { version: 1, crashed: this.crashed, guardian: this.guardian, devices: [...this.devices.values()] }
    if (this.file) await writeStored(this.file, stored)
  })
}
