import { BenchError } from '../../../shared/errors'
import type { ToolName } from '../../../shared/model/agent'
import { isTroubled } from '../../../shared/model/bench'
import { backing, describeSkipped } from '../../../shared/model/code-checks'
import type { CodeCheckResult } from '../../../shared/model/loop'
import { shortWording } from '../../../shared/model/wording'
import { recordEvidence } from '../../evidence/record-evidence'
import { conclude } from '../../loop/completion'
import { type LoopConfig, parseConfig, readLoopFile } from '../../loop/config'
import { obstaclesOf, openOnBench, pickGap, problemsOf } from '../../loop/gap'
import { failing, namesOf } from '../../loop/code-checks'
import type { ProjectSnapshot } from '../../loop/host'
import { hasHardware, isDeveloping, phaseOf } from '../../loop/phases'
import { forReview } from '../../loop/requests'
import { describePassed } from '../../loop/prompts'
import { loopVerdict, isAtBench, isUntried } from '../../loop/verdict'
import { type Inline, setCheckpoint, setHumanRequest } from '../../workspace/edit'
import { resolveInside } from '../../system/paths'
import type { AgentContext, Tools } from './tools'
import type { BENCH_TOOLS } from './bench-tools'
import type { Core } from '../core/core'

const AFTERWARDS = 'The work goes on once you have answered.'

async function configOf({ loop, site }: Core): Promise<LoopConfig> {
  return loop.active?.config ?? parseConfig(await readLoopFile(site.root))
}

async function isHardware(core: Core): Promise<boolean> {
  return core.loop.store.state.hardware || hasHardware(core.loop.host.peek(), (await configOf(core)).hardware)
}

function codeChecksOf({ core, turn }: AgentContext, names?: string[]): Promise<CodeCheckResult[]> {
  return turn ? turn.runCodeChecks(names) : core.loop.runCodeChecks(core.closed, names)
}

/** The most consequential gap, or what the project waits for. */
async function nextStep(core: Core, snapshot: ProjectSnapshot): Promise<string> {
  const { store, active } = core.loop
  const hardware = await isHardware(core)
  const { ending } = loopVerdict(snapshot, hardware, store.state.confirmed)
  if (!ending && snapshot.gate.grant?.status === 'changed' && !isDeveloping(phaseOf(snapshot)))
    return 'Finish your change, rehearse it, and call `task_complete`. The operator then renews the approval.'
  return ending
    ? `Stop, and tell the operator: ${ending.reason}`
    : pickGap(snapshot, hardware, active?.codeChecks ?? [])
}

/** With no loop to start a second pass, a second session of the tools stands for it. */
async function claimByHand(context: AgentContext): ReturnType<Tools<'task_complete'>['task_complete']> {
  const { core, session } = context
  const { host, store } = core.loop
  if (core.loop.active)
    throw new BenchError('busy', 'The loop is running, and settles completion itself.', 'Let it end.')
  const codeChecks = await codeChecksOf(context)
  const snapshot = await host.read()
  const hardware = (store.state.hardware = await isHardware(core))
  const obstacles = obstaclesOf(snapshot, hardware, codeChecks)
  const { claim } = store.state
  const candidate = snapshot.gate.candidate ?? ''
  if (obstacles.length)
    return {
      status: 'warning',
      summary: 'The claim does not count.',
      next_actions: obstacles,
      data: { gates: codeChecks },
    }
  if (hardware && !isDeveloping(phaseOf(snapshot)) && snapshot.gate.grant?.status !== 'changed')
    return { summary: `The phase is ${phaseOf(snapshot)}. What remains is the operator's.` }
  if (claim?.candidate !== candidate || claim.session === session) {
    store.state.claim = { session, candidate }
    await store.save()
    const next = 'Ask the user to start a fresh session, which checks the work and calls `task_complete` again.'
    return {
      status: 'warning',
      summary: `${describePassed(codeChecks)} The claim counts once a second, fresh pass confirms it.`,
      next_actions: [next],
    }
  }
  store.state.claim = null
  const ending = await core.change(() => conclude(host, store, snapshot, hardware, codeChecks))
  await core.refresh()
  return {
    status: ending?.outcome === 'blocked' ? 'warning' : 'success',
    summary: ending?.reason ?? 'The candidate is approved. Validate it.',
  }
}

/** Says what the loop will make of a claim, while the agent can still act on that. */
async function foresee(core: Core): ReturnType<Tools<'task_complete'>['task_complete']> {
  const snapshot = await core.loop.host.read()
  const exit = 'Bring the notes up to date, and exit.'
  const hardware = await isHardware(core)
  if (hardware && isAtBench(snapshot)) {
    const open = openOnBench(snapshot.project).map(({ id, status }) => `${id} is ${status}`)
    if (open.length === 0) {
      const revise = (await core.loop.host.unreportedRun())
        ? ['Revise outputs/REPORT.md with what the bench showed.']
        : []
      return {
        summary: 'Every requirement is PASS. The operator is asked to sign off.',
        next_actions: [...revise, exit],
      }
    }
    const canRun = isUntried(snapshot) && snapshot.gate.grant?.status === 'live' && !isTroubled(snapshot.bench.state)
    return {
      status: 'warning',
      summary: `${open.join(', ')}. ${canRun ? 'The candidate as it is now has not been run on the bench.' : 'That is left to the operator.'}`,
      next_actions: canRun ? ['Call `run_procedure`. The approval stands.'] : [exit],
    }
  }
  const obstacles = core.loop.active?.run.pattern === 'milestone' ? [] : obstaclesOf(snapshot, hardware, [])
  const then = hardware ? 'the operator is asked to review the candidate' : 'the project is VALIDATED'
  return obstacles.length
    ? { status: 'warning', summary: 'The claim will not count unless you fix this first.', next_actions: obstacles }
    : {
        summary: `When you exit, the code checks run and a second agent checks the claim. If it holds, ${then}.`,
        next_actions: [exit],
      }
}

export const WORK_TOOLS: Tools<Exclude<ToolName, keyof typeof BENCH_TOOLS | 'reference' | 'draft_profile'>> = {
  status: async ({ core }) => {
    const snapshot = await core.loop.host.read()
    const { project, gate, bench } = snapshot
    const phase = phaseOf(snapshot)
    const approval = gate.grant
      ? `${gate.grant.status}, ${gate.grant.agents ? 'and allows' : 'and does not allow'} agents`
      : 'none'
    const devices = (core.project.setup?.devices ?? []).map(({ name, profile, limits }) => ({
      name,
      operations: [...(profile?.operations.values() ?? [])].map((each) => ({
        ...{ name: each.name, class: each.class, unit: each.unit, takesValue: each.takesValue },
        values: each.values && [...each.values.keys()],
        limit: gate.grant?.limits[name]?.[each.name] ?? limits.get(each.name)?.text ?? null,
      })),
    }))
    return {
      summary: `Phase: ${phase ?? 'none'}. Approval: ${approval}. Bench: ${bench.state}.`,
      next_actions: [await nextStep(core, snapshot)],
      data: {
        ...{
          phase,
          candidate: gate.candidate,
          grant: gate.grant,
          bench: bench.state,
          devices,
          problems: problemsOf(project),
        },
        requirements: project.requirements.map(({ id, status, basis, by, note, criterion, definition }) => ({
          id,
          status,
          basis,
          by,
          note,
          criterion: shortWording({ criterion, definition }),
        })),
        inFlight: project.continuity.inFlight?.value ?? null,
      },
    }
  },

  execute_task: async ({ core, turn }, { task }) => {
    const snapshot = await core.loop.host.read()
    const gap = task ?? (await nextStep(core, snapshot))
    if (turn) turn.takeTask(gap)
    else await core.change(() => setCheckpoint(core.site.root, { attempts: `Working on "${gap}"` }))
    const ruledOut = snapshot.project.continuity.ruledOut.map(({ value }) => value)
    return {
      summary: `The current task is: ${gap}`,
      next_actions: ['Do it, and then call `verify_task`.'],
      data: { task: gap, ruledOut },
    }
  },

  verify_task: async (context, { gates: names }) => {
    const codeChecks = await codeChecksOf(context, names)
    const problems = problemsOf((await context.core.loop.host.read()).project)
    const failed = failing(codeChecks)
    const told = failed.length
      ? `These code checks fail: ${namesOf(failed)}.`
      : codeChecks.length
        ? `These code checks pass: ${namesOf(codeChecks)}.`
        : 'No code check was run.'
    const skipped = context.core.loop.store.state.skippedGates.map(describeSkipped)
    return {
      status:
        failed.length || problems.length || (names ? codeChecks : backing(codeChecks)).length === 0
          ? 'warning'
          : 'success',
      summary: `${[told, ...skipped].join(' ')} Problems in the workspace's files: ${problems.length}.`,
      next_actions: [...failed.map(({ name }) => `Make this code check pass: ${name}.`), ...problems],
      data: { gates: codeChecks, problems },
    }
  },

  task_complete: async (context) => {
    if (!context.turn) return claimByHand(context)
    context.turn.claim()
    if (context.turn.role === 'confirm') return { summary: 'You have confirmed the claim.', next_actions: ['Exit.'] }
    if (context.turn.cwd === context.core.site.root) return foresee(context.core)
    return { summary: 'Benchgate tests your work when you exit.', next_actions: ['Exit.'] }
  },

  record_evidence: ({ core, turn }, { claim, method, result, requirements = [], artifacts = [], limitations }) =>
    core.change(async ({ workspace, candidate }) => {
      const { root } = core.site
      if (turn && turn.cwd !== root)
        throw new BenchError(
          'input',
          'Records are kept in the workspace, and you are in a worktree.',
          'Put it in your report.',
        )
      const unknown = requirements.find((id) => !workspace.reading.requirements.some((each) => each.id === id))
      if (unknown)
        throw new BenchError('input', `There is no requirement ${unknown}.`, 'Use an id that `status` lists.')
      for (const file of artifacts) {
        if (!(await resolveInside(root, file)))
          throw new BenchError('input', `There is no file ${file}.`, 'Give its path from the root.')
      }
      const links = artifacts.flatMap((file, at): Inline[] => [at ? ', ' : '', { link: file, label: file }])
      const fields: Parameters<typeof recordEvidence>[2]['fields'] = [
        ['Date', new Date().toISOString()],
        ['Kind / scope', 'agent report; Benchgate did not measure it'],
        ['Requirements / test', requirements.join(', ') || 'none'],
        ['Claim', claim],
        ['Method', method],
        ['Configuration', `Candidate ${candidate?.hash ?? 'unknown'}`],
        ['Result', result],
        ['Artifacts / references', links.length ? links : 'none'],
        ['Limitations', limitations ?? 'none stated'],
      ]
      // The files are not signed: they may be code or logs that the agent goes on to change.
      const id = await recordEvidence(root, core.ledger, { fields }, [])
      await core.ledger.publish()
      await core.refresh()
      return {
        summary: `Recorded as ${id}.`,
        next_actions: [`Cite ${id} in STATE.md.`],
        artifacts: [core.ledger.state.evidence.get(id)?.file ?? 'records', ...artifacts],
        data: { id },
      }
    }),

  request_approval: async ({ core, turn }, { reason }) => {
    const snapshot = await core.loop.host.read()
    if (snapshot.gate.failure) throw BenchError.from(snapshot.gate.failure)
    await core.loop.setRequest({ at: new Date().toISOString(), kind: 'approval', text: reason })
    const waits = turn?.cwd === core.site.root && (await isHardware(core))
    if (waits) turn.askApproval()
    if (!turn) await core.change(() => setHumanRequest(core.site.root, forReview(snapshot, '', reason).request ?? null))
    return {
      summary: `The request is put before the operator. Nothing has been approved.${waits ? ' The loop waits for their answer once you exit.' : ''}`,
      next_actions: [
        `Finish the work that needs no hardware, and call \`task_complete\` if none is left. ${waits ? 'Then exit.' : '`status` shows the approval.'}`,
      ],
    }
  },

  ask_human: async ({ core, turn }, parts) => {
    const request = { ...parts, next: AFTERWARDS }
    if (turn) turn.ask(request)
    else {
      await core.change(() => setHumanRequest(core.site.root, request))
      await core.loop.setRequest({
        at: new Date().toISOString(),
        kind: 'question',
        text: `${parts.blocker} ${parts.action}`,
      })
    }
    return {
      summary: 'The request is passed on to the operator.',
      next_actions: ['Bring the notes up to date, and exit.'],
    }
  },
}
