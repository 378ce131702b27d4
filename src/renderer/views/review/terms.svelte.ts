import type { Params } from '../../../shared/api'
import { spelledOut } from '../../../shared/limit'
import type { DeviceScope, ApprovalView, OperationClass, Review } from '../../../shared/model/gate'
import type { Section } from '../../../shared/model/procedure'

const sectionsOf = ({ procedures }: Review): Section[] => procedures.validation?.sections ?? []

/** All that an approval of a candidate could take in, in the operator's words. */
function scopeOf(review: Review): string[] {
  return [
    ...review.needs.classes.map((name) => `the class ${name}`),
    ...(review.needs.gated ? ['gated commands'] : []),
    ...(review.needs.leases ? ['leases'] : []),
    ...review.devices.map(({ name }) => `the device ${name}`),
    ...sectionsOf(review).map(({ title }) => `the section "${title}"`),
  ]
}

const limitsOf = ({ devices }: Review): Map<string, string | null> =>
  new Map(devices.flatMap(({ name, operations }) => operations.map((each) => [`${name}.${each.name}`, each.limit])))

/** The terms of an approval while the operator edits them. They start as the minimum that the procedures need. */
export class Terms {
  classes = $state<OperationClass[]>([])
  devices = $state<string[]>([])
  /** The sections of the validation that have steps, and those of them that are ticked. */
  offered = $state.raw<Section[]>([])
  sections = $state<string[]>([])
  units = $state<Record<string, string>>({})
  limits = $state<Record<string, Record<string, string>>>({})
  expiresInMs = $state(0)
  uses = $state<number | null>(null)
  gated = $state(false)
  leases = $state(false)
  agents = $state(false)
  standing = $state(false)
  note = $state('')
  /** Whether the operator has asked for other terms than those of the last approval. */
  amending = $state(false)
  expanded = $state(false)
  /** How the candidate on screen differs, for these terms, from those that were shown before it. */
  news = $state.raw<string[]>([])
  #review: Review
  #offer = ''

  constructor(review: Review) {
    this.#review = review
    this.#tickNeeds(review)
    this.agents = review.forLoop
    this.standing = review.forLoop
  }

  get #ticked(): string {
    return JSON.stringify([
      this.classes.toSorted(),
      this.devices.toSorted(),
      this.sections.toSorted(),
      this.gated,
      this.leases,
    ])
  }

  #tickNeeds(review: Review): void {
    this.offered = sectionsOf(review)
    this.sections = this.offered.map(({ id }) => id)
    this.classes = [...review.needs.classes]
    this.gated = review.needs.gated || review.forLoop
    this.leases = review.needs.leases
    this.devices = review.devices.map(({ name }) => name)
    for (const name of this.devices) this.limits[name] ??= {}
    this.#offer = this.#ticked
  }

  /** Goes on to another candidate. What was typed stays, and once a term has been changed nothing more is ticked. */
  follow(review: Review): void {
    const before = this.#review
    this.#review = review
    const typed = Object.entries(this.limits).flatMap(([device, limits]) =>
      Object.entries(limits).flatMap(([name, text]) => (text?.trim() ? { device, name, text } : [])),
    )
    const edited = this.amending || typed.length > 0 || this.#ticked !== this.#offer
    if (review.forLoop && !before.forLoop && !edited) Object.assign(this, { agents: true, standing: true })
    if (review.candidate === before.candidate) return edited ? undefined : this.#tickNeeds(review)
    if (edited) {
      this.offered = sectionsOf(review)
      this.sections = this.sections.filter((id) => this.offered.some((section) => section.id === id))
      this.devices = this.devices.filter((name) => review.devices.some((device) => device.name === name))
      for (const { name } of review.devices) this.limits[name] ??= {}
    } else this.#tickNeeds(review)

    const added = scopeOf(review).filter((each) => !scopeOf(before).includes(each))
    const [was, now] = [limitsOf(before), limitsOf(review)]
    const moved = [...now].filter(([name, limit]) => was.has(name) && was.get(name) !== limit)
    const lost = typed.filter(({ device, name }) => !now.has(`${device}.${name}`))
    for (const { device, name } of lost) this.limits[device] = { ...this.limits[device], [name]: '' }
    this.news = [
      ...this.news,
      ...(added.length
        ? [`It adds ${added.join(', ')}. ${edited ? 'Nothing new is ticked.' : 'That has been ticked.'}`]
        : []),
      ...moved.map(
        ([name, limit]) =>
          `The limit of ${name} in bench.yaml was ${was.get(name) ?? 'none'}, and is now ${limit ?? 'none'}.`,
      ),
      ...lost.map(({ device, name, text }) => `It has no ${device}.${name}, so your limit "${text}" binds nothing.`),
    ]
  }

  /** The limits and sections that the last approval held to, and these terms do not. */
  dropped(last: ApprovalView, review: Review): string[] {
    const widest = limitsOf(review)
    const limits = Object.entries(last.limits).flatMap(([device, each]) =>
      Object.entries(each).flatMap(([name, text]) => {
        const stays = !this.devices.includes(device) || this.limits[device]?.[name]?.trim()
        return stays || widest.get(`${device}.${name}`) === text ? [] : `${device}.${name}: ${text}`
      }),
    )
    const isWhole = this.sections.length === this.offered.length
    return [
      ...limits,
      ...(last.sections && isWhole && last.sections.length < this.offered.length ? ['only some sections'] : []),
    ]
  }

  /** Starts from an approval, so that changing one of its terms widens no other. */
  adopt(approval: ApprovalView, review: Review): void {
    const { gated, leases, agents, standing, usesLeft, expiresAt } = approval
    Object.assign(this, { gated, leases, agents, standing, uses: usesLeft, amending: true })
    this.classes = [...approval.classes]
    this.devices = [...approval.devices]
    this.sections = this.offered.map(({ id }) => id).filter((id) => approval.sections?.includes(id) ?? true)
    this.expiresInMs = expiresAt ? Math.max(1, Date.parse(expiresAt) - Date.now()) : 0
    this.limits = narrowedBy(approval, review)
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
      gated: this.gated,
      leases: this.leases,
      agents: this.agents,
      standing: this.standing && !this.leases,
      note: this.note.trim() || undefined,
    }
  }
}

let draft: { key: string; terms: Terms } | null = null

/** The terms being edited. They outlast a change of view or of candidate, but not a new approval or workspace. */
export function termsFor(key: string, review: Review): Terms {
  if (draft?.key !== key) draft = { key, terms: new Terms(review) }
  draft.terms.follow(review)
  return draft.terms
}

/** The limits of an approval that are narrower than bench.yaml's, as they would be typed. */
function narrowedBy(approval: ApprovalView, { devices }: Review): Record<string, Record<string, string>> {
  const narrowed = ({ name, operations }: DeviceScope): [string, string][] =>
    Object.entries(approval.limits[name] ?? {})
      .filter(([operation, text]) => operations.find((each) => each.name === operation)?.limit !== text)
      .map(([operation, text]) => [operation, spelledOut(text)])
  return Object.fromEntries(devices.map((device) => [device.name, Object.fromEntries(narrowed(device))]))
}

/** An approval's terms, as a preview takes them. */
export function termsOf(approval: ApprovalView, review: Review): Params<'gate.preview'> {
  const { classes, devices, gated, leases, sections } = approval
  return { classes, devices, gated, leases, sections: sections ?? undefined, limits: narrowedBy(approval, review) }
}
