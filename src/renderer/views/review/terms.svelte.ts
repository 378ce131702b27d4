import type { Params } from '../../../shared/api'
import type { GrantView, OperationClass, Review } from '../../../shared/model/gate'
import type { Procedure, Section } from '../../../shared/model/procedure'

/** The terms of an approval while the operator edits them. They start as the minimum that the procedures need. */
export class Terms {
  classes = $state<OperationClass[]>([])
  devices = $state<string[]>([])
  /** The sections of the validation that have steps, and those of them that are ticked. */
  readonly offered: Section[]
  sections = $state<string[]>([])
  units = $state<Record<string, string>>({})
  limits = $state<Record<string, Record<string, string>>>({})
  expiresInMs = $state(0)
  uses = $state<number | null>(null)
  leases = $state(false)
  agents = $state(false)
  standing = $state(false)
  note = $state('')

  constructor({ needs, devices }: Review, validation: Procedure | null) {
    this.offered = validation?.sections.filter(({ id }) => validation.steps.some(({ section }) => section === id)) ?? []
    this.sections = this.offered.map(({ id }) => id)
    this.classes = needs.classes.length ? [...needs.classes] : ['read']
    this.leases = needs.leases
    this.devices = devices.map(({ name }) => name)
    this.limits = Object.fromEntries(devices.map(({ name }) => [name, {}]))
  }

  /** Starts from a grant, so that changing one of its terms widens no other. */
  adopt(grant: GrantView, { devices }: Review): void {
    const { leases, agents, standing, usesLeft, expiresAt } = grant
    Object.assign(this, { leases, agents, standing, uses: usesLeft })
    this.classes = [...grant.classes]
    this.devices = [...grant.devices]
    this.sections = this.offered.map(({ id }) => id).filter((id) => grant.sections?.includes(id) ?? true)
    this.expiresInMs = expiresAt ? Math.max(1, Date.parse(expiresAt) - Date.now()) : 0
    for (const { name, operations } of devices) {
      const narrowed = Object.entries(grant.limits[name] ?? {}).filter(
        ([operation, text]) => operations.find((each) => each.name === operation)?.limit !== text,
      )
      this.limits[name] = Object.fromEntries(narrowed)
    }
  }

  /** The devices whose unit has yet to be picked. */
  unpicked({ devices }: Review): string[] {
    return devices
      .filter(
        ({ name, choices }) => this.devices.includes(name) && choices?.every(({ key }) => key !== this.units[name]),
      )
      .map(({ name }) => name)
  }

  request(review: Review): Omit<Params<'gate.approve'>, 'operator'> {
    const included = <T>(byDevice: Record<string, T>): [string, T][] =>
      Object.entries(byDevice).filter(([name, value]) => value && this.devices.includes(name))
    const typed = (limits: Record<string, string>): Record<string, string> =>
      Object.fromEntries(Object.entries(limits).filter(([, text]) => text?.trim()))
    return {
      candidate: review.candidate,
      classes: this.classes,
      devices: this.devices,
      units: Object.fromEntries(included(this.units)),
      limits: Object.fromEntries(included(this.limits).map(([name, limits]) => [name, typed(limits)])),
      sections: this.sections.length < this.offered.length ? this.sections : undefined,
      expiresInMs: this.expiresInMs || undefined,
      uses: this.uses ?? undefined,
      leases: this.leases,
      agents: this.agents,
      standing: this.standing && !this.leases,
      note: this.note.trim() || undefined,
    }
  }
}

export function allowances({ leases, agents, standing }: Pick<GrantView, 'leases' | 'agents' | 'standing'>): string[] {
  return [leases && 'leases', agents && 'agents', standing && 'stands through code changes'].filter(
    (word) => word !== false,
  )
}
