// A run that leaves steps out must find the bench as they would have left it, or its results earn nothing.
import type { Step } from '../../shared/model/procedure'
import type { Device } from '../instruments/model'
import { nameOf, requestOf } from '../instruments/wire'
import { type Action, isLoop, variablesIn } from './actions'
import { describeStepAction } from './describe'
import { wordsUsedIn } from './named-readings'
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

/** The names that later steps use and do not give themselves, and those that these are calculated from. */
function namesWanted(earlier: Entry[], later: PlannedStep[]): Set<string | null> {
  const given = later.flatMap(({ actions }) => variablesIn(actions ?? []).map(({ name }) => name))
  const wanted = new Set<string | null>(
    later.flatMap(({ step }) => wordsUsedIn(step)).filter((word) => !given.includes(word)),
  )
  for (const { action } of earlier.toReversed()) {
    if (action.kind === 'calc' && wanted.has(nameGiven(action)))
      for (const word of action.text.split(/\W+/)) wanted.add(word)
  }
  return wanted
}

/** Those changes in their order, with the waits that follow them, and the readings that see the same bench as before. */
function toRedo(earlier: Entry[], changes: Entry[], wanted: ReadonlySet<string | null>): Entry[] {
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

/** What some later steps need of those before them: the parts to do again, or why that cannot be done. */
function setUpFor(
  before: PlannedStep[],
  later: PlannedStep[],
  isRun: (step: PlannedStep) => boolean,
  mayRedo: (step: Step) => boolean,
): PlannedStep[] | string {
  const earlier = allEntries(before)
  const changes = leftInForce(earlier, later).filter(({ step }) => !isRun(step))
  const wanted = namesWanted(earlier, later)
  const redone = toRedo(earlier, changes, wanted).filter(({ step }) => !isRun(step) && mayRedo(step.step))
  const refuse = ({ number }: PlannedStep, what: string): string =>
    `Step ${later[0]?.number} depends on ${what}. So this run earns no verdict: start at step ${number} or before.`

  const lost = changes.find(({ step, repeatable }) => !repeatable || !mayRedo(step.step))
  if (lost) {
    const why = mayRedo(lost.step.step) ? 'which is not safe to do twice unasked' : 'which this run leaves out'
    return refuse(lost.step, `what step ${lost.step.number} does to ${lost.changes[0]?.device.name}, ${why}`)
  }
  for (const name of wanted) {
    const giver = before.findLast(({ actions }) => variablesIn(actions ?? []).some((each) => each.name === name))
    if (giver && !isRun(giver) && !redone.some(({ step, action }) => step === giver && nameGiven(action) === name))
      return refuse(giver, `"${name}" from step ${giver.number}, which is not taken again`)
  }
  return [...new Set(redone.map(({ step }) => step))].map((each) => ({
    step: { ...each.step, prose: `Set up again: ${each.step.prose}` },
    actions: redone.filter(({ step }) => step === each).map(({ action }) => action),
    number: each.number,
    setUp: true,
  }))
}

/** `chosen` are the steps to run. Of the others, only those that `mayRedo` allows are done again. */
export function resumeAt(all: PlannedStep[], chosen: Step[], mayRedo: (step: Step) => boolean): Resumption {
  const numbered = all.map((planned, index) => ({ ...planned, number: index + 1 }))
  const isRun = ({ step }: PlannedStep): boolean => chosen.includes(step)
  const steps = numbered.filter(isRun)
  const needs = numbered.flatMap((planned, index) => {
    const last = numbered[index - 1]
    const followsGap = last !== undefined && isRun(planned) && !isRun(last)
    return followsGap ? [setUpFor(numbered.slice(0, index), numbered.slice(index).filter(isRun), isRun, mayRedo)] : []
  })
  const unearned = needs.find((need) => typeof need === 'string') ?? null
  const [first = []] = needs.filter((need) => typeof need !== 'string')
  return { steps: unearned ? steps : [...first, ...steps], unearned }
}

/** What a resumed run does before its first step, a line for each earlier step. */
export function describeSetUp(steps: PlannedStep[]): string[] {
  return steps.flatMap(({ setUp, number, actions }) =>
    setUp ? `Step ${number}: ${actions?.map(describeStepAction).join('; ')}` : [],
  )
}
