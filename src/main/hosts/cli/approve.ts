import { BenchError } from '../../../shared/errors'
import { spelledOut } from '../../../shared/limit'
import { describeTripTerms } from '../../../shared/model/bench'
import {
  CLASSES,
  describeGatedTerms,
  type DeviceScope,
  type OperationClass,
  type Review,
} from '../../../shared/model/gate'
import { commandsOf, PROCEDURE_KINDS } from '../../../shared/model/procedure'
import { parseDurationMs } from '../../../shared/quantity'
import { type Context, EXIT, type ExitCode } from './context'
import { describeRulings, describeSteps } from './steps'
import { indent, type Terminal } from './terminal'
import { tellWeakened } from './weakened'

const CHANGES_SHOWN = 20

export interface ApproveOptions {
  operator: string
  allow?: string
  leases?: boolean
  gated?: boolean
  agents?: boolean
  standing?: boolean
  device?: string[]
  section?: string[]
  limit?: string[]
  expires?: string
  uses?: string
  note?: string
}

function parseClasses(text: string): OperationClass[] {
  const names = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
  const unknown = names.find((name) => !CLASSES.some((each) => each === name))
  if (unknown === undefined && names.length) return CLASSES.filter((each) => names.includes(each))
  throw new BenchError('input', `"${unknown ?? ''}" is not a class.`, `Use any of ${CLASSES.join(',')}.`)
}

function parseLimits(given: string[]): Record<string, Record<string, string>> {
  const limits = new Map<string, Record<string, string>>()
  for (const text of given) {
    const [, device, operation, limit] = /^([^.=]+)\.([^=]+)=(.+)$/.exec(text)?.map((part) => part.trim()) ?? []
    if (!device || !operation || !limit) {
      throw new BenchError('input', `"${text}" is not a limit.`, 'Write it like "psu.voltage=0 V to 5 V".')
    }
    limits.set(device, { ...limits.get(device), [operation]: spelledOut(limit) })
  }
  return Object.fromEntries(limits)
}

function describeDevice(
  device: DeviceScope,
  classes: OperationClass[],
  narrower: Map<string, string>,
  gated: boolean,
): string[] {
  const { name, connection, identity, operations, safe, finish, restores, afterCrash, cautions, sharesLinkWith } =
    device
  const width = Math.max(0, ...operations.map((operation) => operation.name.length))
  return [
    '',
    `${name}: ${connection}${sharesLinkWith.length ? `, shared with ${sharesLinkWith.join(' and ')}` : ''}`,
    ...(identity ? [`  Identified by ${identity.query}, whose reply holds "${identity.expect}"`] : []),
    ...(device.calibration ? [`  Calibration: ${device.calibration}`] : []),
    ...(device.uncertainty ? [`  Uncertainty: ${device.uncertainty}`] : []),
    ...(device.underTest ? [`  The unit under test. ${device.underTest}`] : []),
    ...device.unasked.map(({ when, wire }) => `  ${when}: ${wire.join(' | ')}`),
    ...operations.map((operation) => {
      const limit = narrower.get(operation.name) ?? operation.limit
      const remark = !classes.includes(operation.class) ? '  (not allowed)' : limit ? `  (limit: ${limit})` : ''
      return `  ${operation.class.padEnd(8)}${operation.name.padEnd(width)}  ${operation.wire.join(' | ')}${remark}`
    }),
    ...(device.modes.length ? [`  Its modes are read with ${device.modes.join(' | ')}`] : []),
    ...device.passes.flatMap((each) =>
      gated && classes.includes(each.class)
        ? `  ${each.class.padEnd(8)}also, by a gated command: ${each.texts.join(' | ')}`
        : [],
    ),
    `  Safe list: ${safe.join('; ')}`,
    ...(finish ? [`  A normal ending instead: ${finish.join('; ')}`] : []),
    ...(restores ? [`  A rollback puts back: ${restores}`] : []),
    ...(afterCrash ? [`  After a crash: ${afterCrash}`] : []),
    ...cautions.map((caution) => `  ! ${caution}`),
  ]
}

function describeCandidate({ candidate, files, previous, changes }: Review): string[] {
  const shown = previous ? changes.slice(0, CHANGES_SHOWN).map(({ kind, path }) => `  ${kind} ${path}`) : []
  const more = previous && changes.length > CHANGES_SHOWN ? [`  and ${changes.length - CHANGES_SHOWN} more`] : []
  const since = previous ? `, ${changes.length} of them changed since the last approval` : ''
  return [`Candidate ${candidate}`, `It covers ${files} files and parts${since}.`, ...shown, ...more]
}

export const describeAlarm = ({ alarm }: Review): string[] => (alarm ? [`! ${alarm}`, ''] : [])

const under = (title: string, lines: string[]): string[] => (lines.length ? ['', title, ...lines] : [])

const describeVariants = ({ variants: { names, differences } }: Review): string[] =>
  differences.flatMap(({ step, what, values }) => [
    `  Step ${step}, ${what}`,
    ...names.map((name, at) => `    ${name}: ${values[at]}`),
  ])

function describeProcedures({ procedures, unclear }: Review, leases: boolean, gated: boolean): string[] {
  const commands = Object.values(procedures).flatMap((procedure) => procedure?.steps.flatMap(commandsOf) ?? [])
  const titles = { validation: 'Validation:', shutdown: 'Shutdown:', rollback: 'Rollback:' }
  return [
    ...PROCEDURE_KINDS.flatMap((kind) => under(titles[kind], describeSteps(procedures[kind]?.steps ?? []))),
    ...under('Steps or not? `benchgate decide` settles these:', describeRulings(unclear)),
    ...under(
      `The project's own commands, which ${leases ? 'may run' : gated ? 'may run only if they are gated' : 'may not run'}:`,
      commands.map((command) => indent(command, '  ')),
    ),
  ]
}

function describeTerms(options: ApproveOptions, classes: OperationClass[], review: Review): string[] {
  const { needs, confined, forLoop } = review
  const { binds, open } = describeGatedTerms(review, options.standing ?? false)
  const lacking = needs.classes.filter((each) => !classes.includes(each))
  return [
    `Allowed: ${classes.join(', ')}`,
    lacking.length > 0 && `! The procedures also use ${lacking.join(', ')}: a run that needs that will be refused.`,
    options.section && `Only these sections: ${options.section.join(', ')}`,
    options.expires && `Expires after ${options.expires}`,
    options.uses && `Good for ${options.uses} runs`,
    ...(options.gated ? [binds, ...open.map((line) => `! ${line}`)] : []),
    !options.gated && needs.gated && 'The procedures have gated commands, which Benchgate runs only with --gated.',
    options.leases && "! The project's own commands may hold the devices. Limits cannot bind a leased command.",
    options.leases &&
      !confined &&
      '! On this computer they run unconfined: they can reach any device, and the station.',
    !options.leases &&
      needs.leases &&
      `The procedures have commands, which Benchgate runs ${options.gated ? 'ungated ' : ''}only with --leases.`,
    options.agents && 'Agents may use this approval.',
    forLoop &&
      !options.agents &&
      'The loop cannot run the validation under this approval. For that, give --agents --gated --standing.',
    options.standing && 'It stands through changes of code.',
    'Benchgate is not a safety interlock. Keep a way to cut the power within reach.',
  ].filter((line) => typeof line === 'string')
}

async function pickUnit(terminal: Terminal, { name, choices }: DeviceScope): Promise<[string, string][]> {
  if (!choices) return []
  if (choices.length === 0) throw new BenchError('input', `Nothing that is plugged in fits ${name}.`, 'Plug it in.')
  const rows = choices.map(({ path, label, key }, index) => `  ${index + 1}. ${path}  ${label}  (${key})`)
  terminal.say('', `Which unit is ${name}?`, ...rows)
  const picked = choices[choices.length === 1 ? 0 : Number(await terminal.ask('Its number: ')) - 1]
  if (!picked) throw new BenchError('input', 'That is not one of the numbers.', 'Run the command again.')
  return [[name, picked.key]]
}

export async function approve(context: Context, options: ApproveOptions): Promise<ExitCode> {
  const { terminal } = context
  const { operator, agents, standing, note, device: devices, section: sections } = options
  const allowed = options.allow === undefined ? null : parseClasses(options.allow)
  const limits = parseLimits(options.limit ?? [])
  const expiresInMs = options.expires ? Math.round(parseDurationMs(options.expires)) : undefined
  const uses = options.uses ? Number(options.uses) : undefined
  if (uses !== undefined && !(Number.isInteger(uses) && uses > 0))
    throw new BenchError('input', `"${options.uses}" is not a number of uses.`, 'Give a whole number, 1 or more.')
  const review = await context.call('read', 'gate.review', {})
  terminal.requireOperator('Approving')
  // Gated commands that no step names, such as an agent's, may come to use any operation.
  const operations = options.gated ? review.devices.flatMap((device) => [...device.operations, ...device.passes]) : []
  const usual = CLASSES.filter(
    (each) => review.needs.classes.includes(each) || operations.some((one) => one.class === each),
  )
  const classes = allowed ?? usual
  const leases = options.leases ?? (!allowed && !standing && !options.gated && review.needs.leases)
  const gated = options.gated ?? (review.needs.gated && (leases || (!allowed && !standing)))
  const preview = await context.call('read', 'gate.preview', { classes, devices, limits, sections, leases, gated })
  const narrowed = (name: string): Map<string, string> =>
    new Map(preview.narrowed.flatMap(({ device, operation, text }) => (device === name ? [[operation, text]] : [])))

  const covered = review.devices.filter(({ name }) => devices?.includes(name) ?? true)
  terminal.say(
    ...describeAlarm(review),
    ...describeCandidate(review),
    ...under(
      'The project asks:',
      review.requests.map((text) => indent(text, '  ')),
    ),
    ...covered.flatMap((device) => describeDevice(device, classes, narrowed(device.name), gated)),
    ...(review.trips.length
      ? ['', 'Trips, which run the safe lists:', ...review.trips.map((trip) => `  ${describeTripTerms(trip)}`)]
      : []),
    ...review.unwatched.map((caution) => `  ! ${caution}`),
    ...describeProcedures(review, leases, gated),
    ...under('Variants, of which each run names one:', describeVariants(review)),
    '',
    ...tellWeakened(review.weakened),
    ...[...review.cautions, ...preview.cautions].map((caution) => `! ${caution}`),
    ...describeTerms({ ...options, leases, gated }, classes, review),
    ...describeAlarm(review),
  )
  const picked: [string, string][] = []
  for (const device of covered) picked.push(...(await pickUnit(terminal, device)))
  if (!(await terminal.confirm(`Approve, as ${operator}?`))) {
    terminal.result({ approved: false }, ['Not approved.'])
    return EXIT.notPassed
  }
  const terms = {
    operator,
    classes,
    devices,
    limits,
    sections,
    expiresInMs,
    uses,
    leases,
    gated,
    agents,
    standing,
    note,
  }
  const approval = await context.call('brief', 'gate.approve', {
    ...terms,
    candidate: review.candidate,
    units: Object.fromEntries(picked),
  })
  terminal.result({ approved: true, grant: approval }, [`Approved as ${approval.id}.`])
  return EXIT.good
}
