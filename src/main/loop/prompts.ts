import { alarmOf, describeTripsFired } from '../../shared/model/bench'
import { backing } from '../../shared/model/code-checks'
import type { CodeCheckResult } from '../../shared/model/loop'
import type { RunSummary } from '../../shared/model/run'
import { shortWording } from '../../shared/model/wording'
import { runFolder } from '../evidence/artifacts'
import { quoted } from '../workspace/editing/rich'
import { namesOf } from './code-checks'
import { describeEnvironment } from './environment'
import { problemsOf } from './gap'
import type { ProjectSnapshot } from './host'
import { COMPLETE, NOTES_FILE, readNotes } from './notes'
import { isDeveloping, phaseOf } from './phases'
import type { ActiveLoop } from './active-loop'

const NOTES_CHARS = 20_000
const LISTED = 200
const RUNS_TOLD = 20
const REPORT_RULE =
  'It says what was measured, with the E records as its evidence; what the bench showed that the manual did not; what is still assumed; and what was not tried. Leave each step of its procedures as it is, to the letter.'

/** A section with nothing in it is left out. */
export function section(title: string, lines: (string | false | null | undefined)[]): string {
  const body = lines.filter((line) => line)
  return body.length ? `## ${title}\n\n${body.join('\n')}\n\n` : ''
}

export const bullets = (lines: string[]): string[] => lines.slice(0, LISTED).map((line) => `- ${line}`)

export function describeCodeChecks(codeChecks: CodeCheckResult[]): string[] {
  return codeChecks.map(({ name, command, passed, exitCode, output }) =>
    passed
      ? `- ${name} (${command}): passes`
      : `- ${name} (${command}): FAILS, exit code ${exitCode ?? 'none'}\n${quoted(output)}`,
  )
}

/** What is known of code checks that have all passed. */
export const describePassed = (codeChecks: CodeCheckResult[]): string =>
  backing(codeChecks).length
    ? `These code checks pass: ${namesOf(codeChecks)}.`
    : 'No code check has built or tested the code.'

function hardwareRules({ run }: ActiveLoop, snapshot: ProjectSnapshot, role: string): string[] {
  const { grant: approval } = snapshot.gate
  if (!run.hardware)
    return ['The project is software-only. Set a requirement PASS in STATE.md only with an E record that shows it.']
  if (role === 'cleanup' || role === 'report') return ['Never open a port or a device yourself.']
  if (role === 'confirm' && approval?.status === 'changed') {
    return [
      'Never open a port or a device yourself: use `rehearse`.',
      'The candidate was changed after its approval, and goes back to the operator as a diff. Check above all that the change mends what the last run on the bench showed, and hides no fault.',
    ]
  }
  if (role === 'confirm')
    return ['Never open a port or a device yourself: use `rehearse`. A simulation never makes a requirement PASS.']
  const always = [
    'Never open a port or a device yourself. Before you write bench.yaml, a profile, steps or a driver, read that topic with the `reference` tool, or with `benchgate reference TOPIC`.',
    'Your own driver reaches the bench as a gated command, where the limits bind it: a step with `{ run: [python, FILE], gated: true }`. Use that by default. A `run` that is not gated needs a wider approval, which lapses at each change of code.',
  ]
  if (isDeveloping(phaseOf(snapshot)) || approval?.status !== 'live' || !approval.agents) {
    return [
      ...always,
      'The bench is used once the work is complete and approved. Until then use the `rehearse` tool, and `run_gated` with `rehearse` for your own code. A simulation never makes a requirement PASS.',
      `Before review, outputs/REPORT.md needs validation, shutdown and rollback procedures, and your assumptions. Make each step automatic that can be: a manual one needs the operator. \`task_complete\` then leads to the review.`,
    ]
  }
  const own = approval.gated ? ' `run_gated` tries your own code on the bench, and earns nothing.' : ''
  const changes = approval.standing
    ? "The approval stands through changes of code, and through a profile's new `ack` or a correction of how a reading's reply is understood, unless a trip, a safe list or an ending relies on that reading. Any change makes earlier results stale, so run the validation again after your last one. A change to a step, a limit, or what a profile sends needs the operator"
    : 'Any change of code, steps or profiles needs the operator again'
  return [
    ...always,
    `An operator has approved ${approval.classes.join(', ')} on ${approval.devices.join(', ')}. \`run_procedure\` runs the validation and earns the requirements, and \`device_operation\` does one operation.${own}`,
    `${changes}: finish that change, and call \`task_complete\`.`,
    `After your last run, revise outputs/REPORT.md. ${REPORT_RULE} Only the operator confirms manual steps and signs off.`,
  ]
}

export const AFTER_TRIP =
  'The safe lists ran. Do not switch on again until you know why it tripped, and say so in the report. If you cannot tell, call `ask_human`.'

/** It comes before the task. */
export function alarmSection({ bench, gate }: ProjectSnapshot): string {
  const alarm = alarmOf(bench)
  const trips = describeTripsFired(gate.grant?.tripsFired ?? [])
  return [
    section('Not safe', [
      alarm && quoted(alarm),
      alarm && '\nOnly a person can do that. You cannot use the bench until then.',
    ]),
    section('Trips', [...trips.map((text) => quoted(text)), trips.length > 0 && `\n${AFTER_TRIP}`]),
  ].join('')
}

/** What every fresh agent is told: the rules, the environment, the checkpoint and the notes. */
export async function briefing(
  loop: ActiveLoop,
  snapshot: ProjectSnapshot,
  codeChecks: CodeCheckResult[],
  cwd: string,
  role: string,
): Promise<string> {
  const { project } = snapshot
  const { budget, confined } = loop.run
  const { continuity, requirements } = project
  const notes = await readNotes(cwd)
  const rules = [
    'Read AGENTS.md, PROJECT.md and STATE.md first. Nobody is there to answer questions: if only a person can take the work further, call the `ask_human` tool.',
    ...hardwareRules(loop, snapshot, role),
    'Add records and requirements, and never change an old one or the objective. Leave loop.yaml, Loop continuity, and the phases from review onwards to Benchgate, which undoes such edits.',
    'Benchgate runs the code checks and commits after you. Stay on this branch, and do not weaken a test to make it pass.',
    `You start fresh and so will the next agent: keep ${NOTES_FILE} short and true, with what is done, what is next and what did not work.`,
  ]
  return [
    section('Rules', bullets(rules)),
    section('Objective', [project.objective && quoted(project.objective.value.slice(0, NOTES_CHARS))]),
    section('Environment', [
      ...bullets([
        confined
          ? 'You are confined: no devices, no LAN instruments, and only this folder can be written. The internet is reached through HTTPS_PROXY, and loopback is your own.'
          : 'You are not confined. Change nothing outside this folder.',
        `Iteration ${budget.runs} of at most ${budget.maxRuns}.`,
      ]),
      ...(await describeEnvironment(loop.sandbox, cwd, loop.signal)),
    ]),
    section('Checkpoint', [
      `Phase: ${phaseOf(snapshot) ?? 'none'}`,
      ...bullets(requirements.map((each) => `${each.id} ${each.status}: ${shortWording(each)}`)),
    ]),
    section('Ruled out: do not retry', bullets(continuity.ruledOut.map(({ value }) => value))),
    section(
      'Human input to apply',
      project.pendingInputs.map(({ text }) => quoted(text)),
    ),
    section('Code checks', describeCodeChecks(codeChecks)),
    section('Problems that `benchgate check` finds', bullets(problemsOf(project))),
    loop.extraBriefing,
    section(NOTES_FILE, [notes.trim() && quoted(notes.slice(-NOTES_CHARS))]),
  ].join('')
}

export const HOW_TO_CLAIM = `call the \`task_complete\` tool, or add to ${NOTES_FILE} a line that holds only ${COMPLETE}`

export function implementPrompt(task: string, reasons: string[]): string {
  return [
    '# Implement\n\nYou are one iteration of an engineering loop that Benchgate runs.\n\n',
    section('Your task', [
      task,
      `\nClose this gap, with its tests, in as many actions as it takes. Go on to what follows from it. Once all the work that can be done now is done, ${HOW_TO_CLAIM}.`,
    ]),
    section('The last iteration was sent back', bullets(reasons)),
  ].join('')
}

export function cleanupPrompt(files: string[]): string {
  return [
    '# Clean up\n\nAnother agent has just changed these files. Read its changes with fresh eyes.\n\n',
    section('Files', bullets(files)),
    section('Your task', [
      'Remove debugging output, dead and commented-out code, repetition, checks for what cannot happen, and tests that assert nothing or only test the language. Keep the behaviour and every real test. Add no feature. Changing nothing is a good result.',
    ]),
  ].join('')
}

export function confirmPrompt(hardware: boolean, codeChecks: CodeCheckResult[]): string {
  const scope = hardware
    ? 'all the work that needs no hardware is done, and the candidate is ready for an operator to review'
    : 'the project is complete'
  return [
    `# Confirm\n\nAnother agent claims that ${scope}. ${describePassed(codeChecks)} You are the second, independent check.\n\n`,
    section('Your task', [
      'Compare the objective, each requirement and each work stream with what is really in the folder. Check that the report is true, cites its evidence and states its assumptions. Change no code.',
      `If nothing remains, ${HOW_TO_CLAIM}. Otherwise write what remains into the notes, and claim nothing.`,
    ]),
  ].join('')
}

export function reportPrompt(runs: RunSummary[]): string {
  const told = runs
    .slice(0, RUNS_TOLD)
    .map(({ id, procedure, verdict, evidence }) => `${procedure} ${verdict}: ${evidence.join(', ')}, ${runFolder(id)}`)
  return [
    '# Report\n\nEvery requirement has passed on the bench. outputs/REPORT.md was written before that, and the operator is about to sign it.\n\n',
    section('Your task', [
      `Revise it. ${REPORT_RULE}`,
      'Any change to another file, but for the notes and the records, is undone. The bench cannot be used in this turn.',
    ]),
    section('Runs on the bench, the newest first', bullets(told)),
  ].join('')
}
