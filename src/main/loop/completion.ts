import { BUILT_IN } from '../../shared/model/code-checks'
import type { CodeCheckResult } from '../../shared/model/loop'
import type { Site } from '../station/station'
import { sha256 } from '../system/files'
import { appendRecord, setPhase, setRequirement, writeResult } from '../workspace/edit'
import { isEvidence } from '../workspace/ids'
import { findRecords } from '../workspace/summary'
import type { LoopEnding } from './ending'
import { obstaclesOf } from './gap'
import type { LoopHost, ProjectSnapshot } from './host'
import type { Work } from './iteration'
import { writeOutlook } from './outlook'
import { confirmPrompt, describePassed } from './prompts'
import { forReview, withAlarm } from './requests'
import type { ActiveLoop } from './active-loop'
import type { LoopStore } from './store'
import { codeCheckCautions, missingTests, withoutBasis } from './weakening/basis'

async function validate(
  site: Site,
  { project, gate }: ProjectSnapshot,
  codeChecks: CodeCheckResult[],
  cautions: string[],
): Promise<void> {
  const { root } = site
  const at = new Date().toISOString()
  const ids = project.requirements.map(({ id }) => id)
  const { id, file } = await appendRecord(
    site,
    'E',
    [
      ['Date', at],
      ['Kind / scope', 'software test'],
      ['Requirements / test', ids.join(', ')],
      [
        'Method',
        'Benchgate ran the code checks in loop.yaml, and a second, fresh agent confirmed that the work is complete.',
      ],
      ['Configuration', `Candidate ${gate.candidate}`],
      ['Result', 'PASS'],
      [
        'Limitations',
        [
          ...cautions,
          "The project is software-only. That the code checks cover each requirement is the agents' word.",
        ].join(' '),
      ],
    ],
    {
      table: {
        head: ['Code check', 'Command', 'Exit code'],
        rows: codeChecks.map(({ name, command, exitCode }) => [name, { code: command }, String(exitCode)]),
      },
    },
  )
  const link = { link: `${file}#${id.toLowerCase()}`, label: id }
  const cited = project.requirements
    .flatMap(({ evidence }) => evidence)
    .filter((each) => each !== id && isEvidence(each))
  const found = await findRecords(root, cited)
  const unbacked = project.requirements.filter(({ evidence }) => !found.some(({ id }) => evidence.includes(id)))
  for (const requirement of unbacked) await setRequirement(root, requirement.id, { status: 'PASS', evidence: [link] })
  await setPhase(root, 'VALIDATED')
  const summary = [
    'VALIDATED as software only. Candidate ',
    { code: gate.candidate ?? '' },
    ` passed its code checks at ${at} (`,
    link,
    ').',
  ]
  await writeResult(root, [summary, ...cautions], {
    head: ['Requirement', 'Status', 'Basis'],
    rows: ids.map((each) => [each, 'PASS', 'Claimed, with the code checks passing']),
  })
}

/** A hash of what a confirmed completion depends on, apart from the code. */
export function termsOf({ project }: ProjectSnapshot, commands: string[]): string {
  const wanted = project.requirements.map(({ id, definition, criterion }) => [id, definition || criterion])
  // A built-in code check that was skipped has lost its place in the order.
  const builtIn = commands.filter((command) => command.startsWith(`${BUILT_IN} `)).sort()
  const ordered = [...commands.filter((command) => !builtIn.includes(command)), ...builtIn]
  return sha256(JSON.stringify([project.objective?.value, wanted, ordered]))
}

/** Advances the project after a confirmed completion. Null when the work continues at the bench. */
export async function conclude(
  host: LoopHost,
  store: LoopStore,
  snapshot: ProjectSnapshot,
  hardware: boolean,
  codeChecks: CodeCheckResult[],
): Promise<LoopEnding | null> {
  const { root } = host.site
  const request = hardware ? null : await withoutBasis(root, store, codeChecks)
  if (request) return { outcome: 'blocked', reason: `${request.blocker} ${request.action}`, request }
  const commands = [...codeChecks, ...store.state.skippedGates].map(({ command }) => command)
  Object.assign(store.state, { confirmed: snapshot.gate.candidate, terms: termsOf(snapshot, commands) })
  await store.save()
  if (!hardware) {
    const cautions = await codeCheckCautions(root, store)
    await validate(host.site, snapshot, codeChecks, cautions)
    await store.watch.forget()
    const reason = ['The code checks pass, and a second pass confirmed that the work is complete.', ...cautions].join(
      ' ',
    )
    return { outcome: 'validated', reason }
  }
  if (snapshot.gate.grant?.status === 'live') return setPhase(root, 'HARDWARE_VALIDATION').then(() => null)
  const known = `${describePassed(codeChecks)} A second pass found no work left that needs no hardware.`
  return awaitReview(host, store, snapshot, known)
}

/** Puts the candidate before the operator, with the agent's request if it made one. */
export async function awaitReview(
  { site: { root } }: LoopHost,
  { state: { request } }: LoopStore,
  snapshot: ProjectSnapshot,
  known: string,
): Promise<LoopEnding> {
  const ending = forReview(snapshot, known, request?.kind === 'approval' ? request.text : null)
  await writeOutlook(root, snapshot, ending)
  if (snapshot.gate.grant?.status !== 'live') await setPhase(root, 'AWAITING_HUMAN_REVIEW')
  return withAlarm(ending, snapshot)
}

/** Checks a claim of completion: first the code checks, which have just run in the workspace, then a second, fresh agent. */
export async function confirm(loop: ActiveLoop, work: Work): Promise<boolean> {
  const { iteration } = work
  const { run } = loop
  const holds = async (): Promise<boolean> => {
    const obstacles = obstaclesOf(await loop.read(), run.hardware, iteration.gates)
    if (!run.hardware) obstacles.push(...missingTests(loop.store, iteration.gates))
    iteration.reasons.push(...obstacles.map((obstacle) => `The claim of completion does not count. ${obstacle}`))
    return iteration.reasons.length === 0
  }
  if (!(await holds())) return false
  const { candidate } = loop.host.peek().gate
  const { claimed } = await work.turn({
    role: 'confirm',
    activity: 'Confirming the claim of completion',
    prompt: confirmPrompt(run.hardware, iteration.gates),
  })
  if (!claimed) {
    iteration.reasons.push('A second pass did not confirm the claim of completion. See what it wrote in the notes.')
    return false
  }
  if ((await loop.read()).gate.candidate !== candidate) await work.runCodeChecks()
  return holds()
}
