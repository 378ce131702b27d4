import type { Params } from '../../../shared/api'
import type { GrantView, OperationClass, Review } from '../../../shared/model/gate'

/** The terms of an approval as the operator is setting them. They start as the least that the procedures need. */
export class Terms {
  classes = $state<OperationClass[]>([])
  devices = $state<string[]>([])
  /** None: the whole procedure. */
  sections = $state<string[]>([])
  units = $state<Record<string, string>>({})
  limits = $state<Record<string, Record<string, string>>>({})
  expiresInMs = $state(0)
  uses = $state<number | null>(null)
  leases = $state(false)
  agents = $state(false)
  standing = $state(false)
  note = $state('')

  constructor({ needs, devices }: Review) {
    this.classes = needs.classes.length ? [...needs.classes] : ['read']
    this.leases = needs.leases
    this.devices = devices.map(({ name }) => name)
    this.limits = Object.fromEntries(devices.map(({ name }) => [name, {}]))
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
      sections: this.sections.length ? this.sections : undefined,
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
