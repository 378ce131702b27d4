import { randomUUID } from 'node:crypto'
import { ARMED, type Condition, isArmed, isTroubled, unknown } from '../../gate/safety'
import type { Device } from '../../instruments/model'
import { type Clock, timestamp } from '../../system/clock'
import { coalesced } from '../../system/time'
import { type Driven, labelOfOutput, linkIn, newOutput, type Output, type Owner, partOf } from './output'

/** Where a device's output is. */
export type Wired = Pick<Driven, 'device' | 'link' | 'simulated'>

const isNotOff = (output: Output | undefined): boolean => output?.state === 'LIVE' || isTroubled(output?.state ?? null)

/** Where the records of outputs are kept. */
export interface OutputStore {
  read(): Promise<Output[]>
  /** With a revision given, it writes only over that one, or where there is no record. Says whether it wrote. */
  write(output: Output, over: string | null): Promise<boolean>
  /** Whether the process that armed an output still has its workspace. */
  isAlive(owner: Owner): Promise<boolean>
  /** Whether its workspace is still where it was. */
  exists(owner: Owner): Promise<boolean>
}

/** For a rehearsal, whose outputs are nobody else's concern. */
export const NO_STORE: OutputStore = {
  read: async () => [],
  write: async () => true,
  isAlive: async () => true,
  exists: async () => true,
}

/** The state of every output on the station, as this process knows it. */
export class Outputs {
  private readonly outputs = new Map<string, Output>()
  /** Those that this process has armed, each with whether it may have been switched on. */
  private readonly armed = new Map<Device, { output: Output; on: boolean; saved: Promise<void> }>()
  /** Those with changes that are not on disk yet. `force` is for an arming, which holds the unit's claim. */
  private readonly unsaved = new Map<string, { force: boolean }>()
  /** The revision of each record as it was last read or written. */
  private readonly revisions = new Map<string, string>()
  /** The revisions that are on their way to disk. One can be read before its write has settled. */
  private readonly writing = new Set<string>()

  /** The workspaces that left something running, and have since been moved or deleted. */
  private readonly gone = new Set<string>()

  /** `owns` is whether this process has the workspace, so that whoever had it before is dead. */
  constructor(
    private readonly store: OutputStore,
    private readonly owner: Owner,
    private readonly owns: boolean,
    private readonly clock: Clock,
  ) {}

  get all(): Output[] {
    return [...this.outputs.values()]
  }

  /** Whether an owner of this workspace died with the bench armed, and nobody has reconciled since. */
  get crashed(): boolean {
    return this.all.some((output) => output.interrupted && this.isOwn(output))
  }

  isOwn({ owner }: Output): boolean {
    return owner.workspace === this.owner.workspace
  }

  /** Whether no workspace is left that would stop it. */
  isAbandoned({ owner }: Output): boolean {
    return this.gone.has(owner.workspace)
  }

  /** The outputs that this process has armed. */
  get armedHere(): Output[] {
    return [...this.armed.values()].map(({ output }) => output)
  }

  isArmed(device: Device): boolean {
    return this.armed.has(device)
  }

  /** Takes in what other processes have written. Says whether anything has changed. */
  readonly refresh = coalesced(async (): Promise<boolean> => {
    const known = new Map(this.revisions)
    let changed = false
    for (const stored of await this.store.read()) {
      const { id, revision } = stored
      const mine = this.outputs.get(id)
      // What this process has armed, or has written since the reading began, is newer than what was read.
      if (mine && (this.armedHere.includes(mine) || this.revisions.get(id) !== known.get(id))) continue
      if (mine && (known.get(id) === revision || this.writing.has(revision))) continue
      this.outputs.set(id, stored)
      this.revisions.set(id, revision)
      this.unsaved.delete(id)
      changed = true
    }
    for (const output of this.all.filter((each) => isArmed(each) && !this.armedHere.includes(each))) {
      const ours = this.owns && this.isOwn(output)
      if (!ours && (await this.store.isAlive(output.owner))) continue
      if (!isArmed(output) || this.armedHere.includes(output)) continue
      Object.assign(output, unknown(labelOfOutput(output)), { interrupted: true })
      if (ours) this.unsaved.set(output.id, { force: false })
      changed = true
    }
    for (const { owner } of this.all.filter((each) => each.leftRunning && !this.isOwn(each))) {
      this.gone[(await this.store.exists(owner)) ? 'delete' : 'add'](owner.workspace)
    }
    return changed
  })

  /** The records of the output that a device names, newest first. There are several if units have been swapped. */
  at(driven: Wired): Output[] {
    const [link, part] = [linkIn({ ...driven, owner: this.owner }), partOf(driven.device)]
    return this.all
      .filter((output) => output.link === link && output.part === part && output.simulated === driven.simulated)
      .sort((a, b) => b.since.localeCompare(a.since))
  }

  /** Marks a device as live, and settles when that is on disk. */
  arm(driven: Omit<Driven, 'owner'>, guardian: Output['guardian']): Promise<void> {
    const pending = this.armed.get(driven.device)
    if (pending) return pending.saved
    const output = newOutput({ ...driven, owner: this.owner }, ARMED, timestamp(this.clock))
    const { underTest } = driven.device
    const earlier = underTest
      ? this.vacantAt(driven)
      : this.at(driven).find(({ identity }) => identity === driven.identity)
    // A record keeps its id when its unit is flashed, so another unit may come to have the same.
    output.id = earlier?.id ?? (isNotOff(this.outputs.get(output.id)) ? randomUUID() : output.id)
    const twin = earlier && [...this.armed.values()].find((each) => each.output === earlier)
    if (twin) {
      this.armed.set(driven.device, twin)
      return twin.saved
    }
    output.guardian = guardian
    this.outputs.set(output.id, output)
    this.unsaved.set(output.id, { force: true })
    const saved = this.save()
    this.armed.set(driven.device, {
      output,
      on: (underTest ? this.at(driven).filter((each) => each !== output) : [earlier]).some(isNotOff),
      saved,
    })
    return saved
  }

  /** One record serves each board in turn. That of a board which is not known to be off stays that board's. */
  private vacantAt(wired: Wired): Output | undefined {
    const records = this.at(wired)
    return records.find((output) => this.armedHere.includes(output)) ?? records.find((output) => !isNotOff(output))
  }

  /** Whether this process may have switched a device on, or found it left so. */
  mayBeOn(wired: Wired): boolean {
    return this.armed.get(wired.device)?.on ?? isNotOff(this.at(wired)[0])
  }

  switched(device: Device, on: boolean): void {
    const armed = this.armed.get(device)
    if (armed) armed.on = on
  }

  /** An armed device has said who it is: for the first time, or with new firmware. */
  identified(device: Device, identity: string): void {
    const output = this.armed.get(device)?.output
    if (output && output.identity !== identity) this.change(output, { identity })
  }

  /** Ends an output's arming, if it had one. It is on disk after the next `save`. */
  settle(output: Output, { state, detail, stated, leftRunning }: Condition): void {
    for (const [device, armed] of this.armed) if (armed.output === output) this.armed.delete(device)
    this.change(output, { state, detail, stated, leftRunning, since: timestamp(this.clock) })
  }

  change(output: Output, change: Partial<Output>): void {
    Object.assign(output, change)
    if (this.outputs.get(output.id) === output && !this.unsaved.has(output.id)) {
      this.unsaved.set(output.id, { force: false })
    }
  }

  /** What cannot be written stays in memory, and is tried again at the next call. */
  readonly save = coalesced(async (): Promise<void> => {
    const written = [...this.unsaved].map(async ([id, change]) => {
      const output = this.outputs.get(id)
      if (!output) return
      const revision = randomUUID()
      this.unsaved.delete(id)
      this.writing.add(revision)
      try {
        const over = change.force ? null : (this.revisions.get(id) ?? '')
        if (await this.store.write({ ...output, revision }, over)) this.revisions.set(id, revision)
      } catch (error) {
        if (change.force || !this.unsaved.has(id)) this.unsaved.set(id, change)
        throw error
      } finally {
        this.writing.delete(revision)
      }
    })
    const failed = (await Promise.allSettled(written)).find((result) => result.status === 'rejected')
    if (failed) throw failed.reason
  })
}
