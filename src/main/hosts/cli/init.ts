import { existsSync } from 'node:fs'
import { BenchError } from '../../../shared/errors'
import { describeIssue } from '../../../shared/issues'
import {
  type Answers,
  describeRefining,
  type Findings,
  hardwareOf,
  nextQuestion,
  type PROMPT_NAMES,
  QUESTION_KEYS,
  type SetupPlan,
  type SetupRequest,
  setupRequest,
  type SetupResult,
} from '../../../shared/model/setup'
import { applySetup } from '../../onboarding/apply'
import { planSetup, readPrompts } from '../../onboarding/plan'
import { loadReferences } from '../../onboarding/references'
import { survey } from '../../onboarding/survey'
import { ENDING_SIGNALS } from '../electron/channels'
import { type Context, EXIT, type ExitCode } from './context'
import { indent, type Terminal } from './terminal'

export interface InitOptions extends Pick<SetupRequest, 'agent' | 'agentCommand' | 'pattern' | 'refine' | 'github'> {
  new?: string
  existing?: boolean
  objective?: string
  have?: string
  success?: string[]
  limits?: string[]
  hardware?: boolean
  softwareOnly?: boolean
  gate?: string[]
  reference?: string[]
  prompt?: (typeof PROMPT_NAMES)[number]
  yes?: boolean
  dryRun?: boolean
}

function requestOf(path: string, options: InitOptions): SetupRequest {
  const { have, success, limits, softwareOnly, agent, agentCommand, pattern, refine, github } = options
  if (options.new?.trim() === '')
    throw new BenchError('input', '--new has no description.', 'Say what you want to build.')
  const codeChecks = (options.gate ?? []).map((codeCheck) => {
    const [, name, command] = /^([a-z][\w-]{0,39})=(.+)$/is.exec(codeCheck) ?? []
    if (!name)
      throw new BenchError('input', `"${codeCheck}" is not a code check.`, 'Write it as in --gate "test=npm test".')
    return [name, command]
  })
  const answers = {
    objective: options.new ?? options.objective,
    have,
    success: success?.join('\n'),
    limits: limits?.join('\n'),
    hardware: softwareOnly ? false : options.hardware,
  }
  return checked({ path, answers, gates: Object.fromEntries(codeChecks), agent, agentCommand, pattern, refine, github })
}

function checked(request: unknown): SetupRequest {
  const { data, error } = setupRequest.safeParse(request)
  if (data) return data
  const [issue] = error.issues
  throw new BenchError('input', describeIssue(`"${String(issue?.path.at(-1))}"`, issue), 'Correct it.')
}

/** Null when the input ends first. */
async function interview(terminal: Terminal, given: Answers, found: Findings): Promise<Answers | null> {
  const answers = { ...given }
  for (let question; (question = nextQuestion(answers, found));) {
    const { key, text, hint } = question
    const open = key === 'have' && answers.hardware === undefined && hardwareOf(answers, found).value !== false
    const how = key === 'success' || key === 'limits' ? ' Put "; " between them.' : ''
    terminal.say('', `${QUESTION_KEYS.indexOf(key) + 1} of ${QUESTION_KEYS.length}. ${text}`, indent(hint + how, '  '))
    if (open) terminal.say('  If no hardware is involved, begin with "Software only."')
    const typed = await terminal.ask('  (Enter skips) > ')
    if (typed === null) return null
    answers[key] = typed
  }
  return answers
}

const section = (title: string, lines: string[]): string[] =>
  lines.length ? ['', `${title}:`, ...lines.map((line) => `  - ${indent(line).trimStart()}`)] : []
const fileList = (title: string, files: string[]): string[] =>
  files.length ? ['', `${title}: ${files.join(', ')}`] : []

const summaryOf = ({ facts, assumptions, unknowns }: SetupPlan): string[] => [
  ...section('Facts', facts),
  ...section('Assumptions', assumptions),
  ...section('Unknowns', unknowns),
]

const previewOf = (plan: SetupPlan): string[] => [
  ...summaryOf(plan),
  ...fileList(`To write in ${plan.root}`, plan.written),
  ...fileList('To keep as they are', plan.kept),
  ...(plan.refiner ? ['', `To refine the spec and the harness, this will be run: ${plan.refiner}`] : []),
]

function outcomeOf(result: SetupResult): string[] {
  const { root, written, kept, git, notes } = result
  const refining = describeRefining(result)
  return [
    ...(written.length ? fileList(`Written in ${root}`, written) : ['', 'Everything is there already.']),
    ...fileList('Kept as they were', kept),
    ...(refining ? ['', refining] : []),
    ...section('Notes', notes),
    '',
    ...(git.commit ? [`${git.started ? 'Started git, and committed' : 'Committed'} ${git.commit.slice(0, 12)}.`] : []),
    'Next, with an agent: read PROJECT.md and loop.yaml, then run `benchgate loop --wait` there.',
    'Without one: write bench.yaml and outputs/REPORT.md, then try them with `benchgate run --rehearse`.',
  ]
}

export async function init({ folder, resources, terminal }: Context, options: InitOptions): Promise<ExitCode> {
  if (options.prompt) {
    const prompt = (await readPrompts(resources))[options.prompt]
    terminal.result({ prompt }, [prompt.trimEnd()])
    return EXIT.good
  }
  let request = requestOf(folder, options)
  const { findings } = await survey(folder)
  if (options.existing && !existsSync(findings.root))
    throw new BenchError(
      'input',
      `There is no project in ${findings.root}.`,
      'Check the path, or use --new "description".',
    )
  const asks = terminal.interactive && !options.yes
  if (!asks && !options.existing && !request.answers.objective)
    throw new BenchError('input', 'There is nothing to set up from.', 'Give --new "description", or --existing.')
  const references = await loadReferences(findings.root, options.reference ?? [])
  const declined = (): ExitCode => {
    terminal.result({ written: [] }, ['Nothing was written.'])
    return EXIT.notPassed
  }
  if (asks) {
    const answers = await interview(terminal, request.answers, findings)
    if (!answers) return declined()
    request = checked({ ...request, answers })
  }
  if (asks || options.dryRun) {
    const { plan } = await planSetup(resources, request, references)
    if (options.dryRun) {
      terminal.result(plan, [...previewOf(plan), ...section('Notes', plan.notes), '', 'Nothing was written.'])
      return EXIT.good
    }
    terminal.say(...previewOf(plan), '')
    if (plan.written.length && !/^(y|yes)?$/i.test((await terminal.ask('Set it up? [Y/n] ')) ?? 'no')) return declined()
  }

  const stopping = new AbortController()
  const result = await applySetup(request, references, {
    resources,
    signal: stopping.signal,
    onRefining(agent) {
      for (const signal of ENDING_SIGNALS) process.once(signal, () => stopping.abort())
      terminal.say(`The files are written. Refining the spec and the harness with: ${agent} (Ctrl+C skips this)`)
    },
  })
  terminal.result(result, [...(asks ? [] : summaryOf(result)), ...outcomeOf(result)].slice(1))
  return EXIT.good
}
