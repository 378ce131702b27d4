import { type Answers, hardwareOf, type SetupRequest, type Summary } from '../../shared/model/setup'
import type { WorkspaceReading } from '../../shared/model/workspace'
import { isRequirement, numberOf } from '../workspace/ids'
import { plain } from '../workspace/markdown/inline'
import { type LoopConfig, parseConfig } from '../loop/config'
import { builtInOf, commandText } from '../loop/code-check-command'
import { describeBuiltIn, withDefaultCodeChecks } from './default-code-checks'
import type { Earlier } from './earlier'
import type { Survey } from './survey'

export interface Criterion {
  id: string
  text: string
  /** It comes from the answers, and not from a file that was there. */
  fresh: boolean
}

/** All that is known of a project when its files are written. */
export interface Brief extends Survey {
  title: string
  answers: Answers
  objective: string
  criteria: Criterion[]
  hardware: boolean | null
  /** The loop.yaml that was there, or else the defaults, with the agent that was chosen. */
  config: LoopConfig
  references: string[]
  summary: Summary
}

/** One item for each line, or each part between semicolons, without its bullet or number. */
export function itemsOf(answer: string = ''): string[] {
  const items = answer.split(/[\r\n]+|;\s+/).map((item) => item.replace(/^\s*([-*•]|\d+[.)])\s+/, '').trim())
  return [...new Set(items.filter((item) => /[\p{L}\p{N}]/u.test(item)))]
}

const NO_ANSWER = /^(\?+|unknown|not sure|no idea|(i )?(do not|don['’]?t) know|tbd|n\/a|skip)( yet)?\.?$/i

function criteriaOf(success: string | undefined, reading: WorkspaceReading | null): Criterion[] {
  const criteria = (reading?.requirements ?? []).map(({ id, criterion }) => ({
    id,
    text: plain(criterion),
    fresh: false,
  }))
  const stated = itemsOf(success).map((item) => {
    const [, own, text = item] = /^(REQ-\d{1,6})\s*[:.)–—-]\s+(.+)/.exec(item) ?? []
    return { own, text }
  })
  const ids = [...criteria.map(({ id }) => id), ...stated.flatMap(({ own }) => own ?? [])]
  let last = Math.max(0, ...ids.filter(isRequirement).map(numberOf))
  for (const { own, text } of stated) {
    if (criteria.some((other) => other.text === text)) continue
    const id = own && !criteria.some((other) => other.id === own) ? own : `REQ-${String(++last).padStart(3, '0')}`
    criteria.push({ id, text, fresh: true })
  }
  return criteria
}

function summarise(brief: Omit<Brief, 'summary'>, given: Record<string, string>, sign: string | null): Summary {
  const { answers, objective, criteria, hardware, findings, parts, codeChecks, references } = brief
  const [facts, assumptions, unknowns]: [string[], string[], string[]] = [[], [], []]
  const note = (label: string, answer: string | undefined, unknown: string): void => {
    if (answer) facts.push(`${label}: ${answer}`)
    else if (!findings.answered || label === 'Objective') unknowns.push(unknown)
  }
  note('Objective', objective, 'The objective.')
  note(
    'Available',
    answers.have,
    hardware ? 'Which devices there are, and how they connect.' : 'What there is to build on.',
  )
  facts.push(...criteria.map(({ id, text }) => `${id}: ${text}`))
  if (!criteria.length) unknowns.push('What counts as success. There are no requirements yet.')
  note(
    'Limits',
    answers.limits,
    hardware ? 'The safe limits of each device. None is assumed.' : 'Whether anything is off limits.',
  )

  if (sign) assumptions.push(`It involves hardware, since ${sign}. The loop will stop for your review.`)
  else if (hardware === null)
    unknowns.push('Whether it involves hardware. Until bench.yaml has a device, the loop treats it as software only.')
  else facts.push(hardware ? 'It involves hardware.' : 'It is software only.')

  if (findings.languages.length) facts.push(`Languages: ${findings.languages.join(', ')}`)
  for (const { name, tools, folder, manifest, doubt } of parts) {
    facts.push(`${name}${tools.length ? ` with ${tools.join(', ')}` : ''}, from ${folder && `${folder}/`}${manifest}`)
    if (doubt) unknowns.push(`Which further ${name} commands can be code checks: ${doubt}.`)
  }
  if (!parts.length && !findings.languages.length) unknowns.push('The language and the tools.')
  for (const [name, command] of Object.entries(codeChecks)) {
    const builtIn = builtInOf({ command })
    if (builtIn) facts.push(`The code check "${name}" ${describeBuiltIn(builtIn)}`)
    else if (name in given) facts.push(`The code check "${name}": ${command}`)
    else assumptions.push(`The code check "${name}" is "${command}", and needs no device. It has not been run.`)
  }
  if (!Object.keys(codeChecks).length) {
    const needed = hardware ? '' : ' A software-only project needs a code check in loop.yaml to be validated.'
    unknowns.push(`The command that tests it.${needed}`)
  } else if (!('test' in codeChecks)) unknowns.push('The command that tests it.')
  if (references.length) facts.push(`References, which set-up does not read: ${references.join(', ')}`)
  return { facts, assumptions, unknowns }
}

export function briefOf(request: SetupRequest, found: Survey, earlier: Earlier, references: string[]): Brief {
  const { reading, hasDevices, loop } = earlier
  const said = Object.entries(request.answers).filter(([, value]) => !NO_ANSWER.test(String(value)))
  const answers: Answers = Object.fromEntries(said)
  const objective = plain(reading?.objective?.value ?? '') || answers.objective || ''
  const stated = hasDevices ? true : (loop?.hardware ?? answers.hardware)
  const { value: hardware, sign } = hardwareOf({ ...answers, objective, hardware: stated }, found.findings)
  const keptCodeChecks = loop?.codeChecks.map((codeCheck) => [codeCheck.name, commandText(codeCheck)] as const)
  const given = keptCodeChecks ? Object.fromEntries(keptCodeChecks) : (request.gates ?? {})
  const chosen = parseConfig('', {
    agent: request.agent,
    agent_command: request.agentCommand,
    pattern: request.pattern,
  })
  const brief = {
    ...found,
    codeChecks: loop ? given : withDefaultCodeChecks({ ...found.codeChecks, ...given }),
    title: reading?.title ?? found.findings.root.split(/[\\/]/).at(-1) ?? '',
    answers,
    objective,
    criteria: criteriaOf(answers.success, reading),
    hardware,
    config: { ...(loop ?? chosen), agent: chosen.agent ?? loop?.agent ?? null },
    references,
  }
  return { ...brief, summary: summarise(brief, given, sign) }
}
