// A run that leaves steps out must find the bench as they would have left it, or its results earn nothing.
import type { Step } from '../../shared/model/procedure'
import type { Device } from '../instruments/model'
import { nameOf, requestOf } from '../instruments/wire'
import { type Action, isLoop } from './actions'
import { describeStepAction } from './describe'
import { devicesOf, type PlannedStep } from './plan'
import { isSource } from './set-up'

/** One action of a step. A loop stands for what its last round sends. */
interface Entry {
  step: PlannedStep
  action: Action
  /** The setting that it changes, and the device. A command that names no setting has the key of a whole device. */
  changes: { key: string; device: Device }[]
  /** Whether sending it again gives the same state, and does nothing else. */
  repeatable: boolean
}

export interface Resumption {
  /** The chosen steps with their numbers, after the parts of earlier ones that are done again. */
  steps: PlannedStep[]
  /** Why the results will earn nothing. */
  unearned: string | null
}

const wholeOf = (device: Device): Entry['changes'][number] => ({ key: `${device.name}.*`, device })
const isOff = (action: Action): boolean =>
  (action.kind === 'set' || action.kind === 'do') && requestOf(action).towardsSafe
const actuates = (action: Action): boolean => 'operation' in action && action.operation.class === 'actuate'
const nameGiven = (action: Action): string | null => ('check' in action ? action.check.as : null)

function entriesOf(step: PlannedStep, actions: Action[], certain: boolean): Entry[] {
  return actions.flatMap((action): Entry[] => {
    const sure = certain && !action.when
    if (isLoop(action)) {
      const last = action.kind === 'sweep' ? [{ ...action, kind: 'set', value: action.values.at(-1) } as Action] : []
      return entriesOf(step, [...last, ...action.each], sure).filter(({ changes }) => changes.length)
    }
    const entry = (changes: Entry['changes'], repeatable: boolean): Entry[] => [{ step, action, changes, repeatable }]
    if (action.kind === 'run') return entry(action.devices.filter(isSource).map(wholeOf), false)
    if (action.kind !== 'set' && action.kind !== 'do' && action.kind !== 'computed-set') return entry([], sure)
    const { device, operation } = action
    const isMotion = actuates(action) && !operation.values
    const key = isMotion ? wholeOf(device) : { key: nameOf(action), device }
    return entry([key], sure && action.kind === 'set' && !isMotion)
  })
}

const allEntries = (steps: PlannedStep[]): Entry[] =>
  steps.flatMap((step) => entriesOf(step, step.actions ?? [], !step.when))

/** The last change of each setting. Switching a device settles whatever else was done to it as a whole. */
function lastChanges(entries: Entry[]): Map<string, Entry> {
  const last = new Map<string, Entry>()
  for (const entry of entries) {
    for (const { key, device } of entry.changes) {
      if (actuates(entry.action) && entry.repeatable) last.delete(wholeOf(device).key)
      last.set(key, entry)
    }
  }
  return last
}

/** What some steps send before they first read, ask or loop. */
function leadOf(steps: PlannedStep[]): Entry[] {
  const lead: Entry[] = []
  for (const step of steps) {
    if (!step.actions && step.step.ids.length) return lead
    for (const action of step.actions ?? []) {
      const entries = entriesOf(step, [action], !step.when)
      if (action.kind === 'sweep') return [...lead, ...entries.slice(0, 1)]
      if (action.kind !== 'set' && action.kind !== 'do' && action.kind !== 'wait') return lead
      lead.push(...entries)
    }
  }
  return lead
}

/** The changes that are still in force when the later steps take their first reading, and that matter to them. */
function leftInForce(earlier: Entry[], later: PlannedStep[]): Entry[] {
  const standing = [...new Set(lastChanges([...earlier, ...leadOf(later)]).values())].filter(
    (entry) => earlier.includes(entry) && !isOff(entry.action),
  )
  const powering = standing.filter(({ action }) => actuates(action) || action.kind === 'run')
  const used = new Set([...devicesOf(later), ...powering.flatMap(({ changes }) => changes.map(({ device }) => device))])
  // An output comes on at the settings that it came on at before, whatever they were changed to afterwards.
  const atSwitching = powering.flatMap((on) =>
    [...lastChanges(earlier.slice(0, earlier.indexOf(on))).values()].filter(
      ({ action, changes }) =>
        !actuates(action) && action.kind !== 'run' && changes[0]?.device === on.changes[0]?.device,
    ),
  )
  return [...standing.filter(({ changes }) => changes.some(({ device }) => used.has(device))), ...atSwitching]
}

/** Those changes in their order, with the waits that follow them, and the readings that see the same bench as before. */
function toRedo(earlier: Entry[], changes: Entry[], later: Step[]): Entry[] {
  const wanted = new Set<string | null>(later.flatMap(({ blocks }) => blocks.flatMap(({ yaml }) => yaml.split(/\W+/))))
  for (const { action } of earlier.toReversed()) {
    if (action.kind === 'calc' && wanted.has(nameGiven(action)))
      for (const word of action.text.split(/\W+/)) wanted.add(word)
  }
  const kept: Entry[] = []
  /** The settings that stand otherwise than they did. */
  const differing = new Set<string>()
  let follows: PlannedStep | null = null
  for (const entry of earlier) {
    const { step, action, repeatable } = entry
    const keeps = changes.includes(entry)
    for (const { key } of entry.changes) differing[keeps || isOff(action) ? 'delete' : 'add'](key)
    if (entry.changes.length) follows = keeps ? step : null
    const isWanted = wanted.has(nameGiven(action)) && ['measure', 'calc', 'ask'].includes(action.kind)
    const reads =
      differing.size === 0 && !actuates(action) && (isWanted || (action.kind === 'measure' && follows === step))
    if (keeps || (repeatable && (reads || (action.kind === 'wait' && follows === step)))) kept.push(entry)
  }
  return kept
}

/** `chosen` are the steps to run. Of the others, only those that `mayRedo` allows are done again. */
export function resumeAt(all: PlannedStep[], chosen: Step[], mayRedo: (step: Step) => boolean): Resumption {
  const numbered = all.map((planned, index) => ({ ...planned, number: index + 1 }))
  const isChosen = ({ step }: PlannedStep): boolean => chosen.includes(step)
  const steps: PlannedStep[] = []
  let unearned: string | null = null
  for (const [index, planned] of numbered.entries()) {
    const before = numbered[index - 1]
    if (!isChosen(planned)) continue
    if (before && !isChosen(before)) {
      const later = numbered.slice(index).filter(isChosen)
      const earlier = allEntries(numbered.slice(0, index))
      const changes = leftInForce(earlier, later).filter(({ step }) => !isChosen(step))
      const lost = changes.find(({ step, repeatable }) => !repeatable || !mayRedo(step.step))
      if (lost) {
        const why = mayRedo(lost.step.step) ? 'which is not safe to do twice unasked' : 'which this run leaves out'
        unearned ??= `Step ${planned.number} depends on what step ${lost.step.number} does to ${lost.changes[0]?.device.name}, ${why}. So this run earns no verdict: start at step ${lost.step.number} or before.`
      } else if (steps.length === 0) {
        const redone = toRedo(earlier, changes, chosen).filter(({ step }) => mayRedo(step.step))
        for (const each of new Set(redone.map(({ step }) => step))) {
          const actions = redone.filter(({ step }) => step === each).map(({ action }) => action)
          steps.push({
            step: { ...each.step, prose: `Set up again: ${each.step.prose}` },
            actions,
            number: each.number,
            setUp: true,
          })
        }
      }
    }
    steps.push(planned)
  }
  return { steps: unearned ? steps.filter(({ setUp }) => !setUp) : steps, unearned }
}

/** What a resumed run does before its first step, a line for each earlier step. */
export function describeSetUp(steps: PlannedStep[]): string[] {
  return steps.flatMap(({ setUp, number, actions }) =>
    setUp ? `Step ${number}: ${actions?.map(describeStepAction).join('; ')}` : [],
  )
}
