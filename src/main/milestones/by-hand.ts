import type { Params } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import { type AnswerEntry, type VerdictEntry, paperName, ROLE_NAMES } from '../../shared/model/milestone'
import { setHumanRequest } from '../workspace/edit'
import { plain } from '../workspace/markdown/inline'
import { parseConfig, readLoopFile } from '../loop/config'
import { runCodeChecks } from '../loop/code-checks'
import { resume } from '../loop/handoff'
import type { LoopController } from '../loop/controller'
import { commitRecords, isOwnPath } from '../loop/own-files'
import { Repo } from '../loop/repo'
import { CONTRACT_FILE, parseContract } from './contract'
import { StoredMilestone, readPaper } from './stored-milestone'
import { workIn } from './facts'
import { answerText } from './papers'
import { comesBefore } from './progress'
import { parseReport } from './report'
import {
  commitWork,
  type Delivery,
  fileAndCommit,
  judge,
  type MilestoneContext,
  openOrSeal,
  foldersOf,
  readContract,
} from './steps'

type ManualContext = MilestoneContext & Pick<Delivery, 'runCodeChecks'>

/**
 * Runs a step that a person asked for. Git and the code checks are confined, as in the loop, and never run while the loop
 * does.
 */
export function byHand<T>(
  controller: LoopController,
  caller: symbol,
  env: Record<string, string> | undefined,
  step: (context: ManualContext) => Promise<T>,
): Promise<T> {
  const { host, store } = controller
  return controller.runExclusive(caller, env, async (sandbox, signal) => {
    if (!sandbox.gitFolder)
      throw new BenchError('input', 'A milestone needs a git repository.', 'Run `benchgate init --existing`.')
    const config = parseConfig(await readLoopFile(sandbox.root))
    const codeChecks = (): ReturnType<Delivery['runCodeChecks']> =>
      runCodeChecks(sandbox, config, { cwd: sandbox.root, signal, store })
    return step({ host, store, repo: new Repo(sandbox), codeChecks: config.codeChecks, runCodeChecks: codeChecks })
  })
}

/** Submits the report that is due. Any other text is an error, and does not count as a rejection. */
export async function submit(
  context: ManualContext,
  name: string,
  { report: given, by, file = 'report', dryRun }: Params<'milestone.submit'>,
): Promise<VerdictEntry> {
  const { store } = context
  if (!(await StoredMilestone.open(foldersOf(context), name)))
    throw new BenchError(
      'input',
      `${name} has had no assignment.`,
      `Begin with \`benchgate milestone assignment ${name}\`.`,
    )
  const milestone = await openOrSeal(context, name)
  if (milestone.stored.unsettled) await milestone.file()
  const due = milestone.pathOf(paperName(milestone.turn, 'report'))
  const text = given ?? (await readPaper(context.host.site.root, due))
  if (text === null)
    throw new BenchError('input', `There is no report, and no ${due}.`, 'Give the report, or write it there.')
  const report = parseReport(given === undefined ? due : file, text, { name, role: milestone.turn.role })
  const commit = dryRun ? null : (paths: string[]) => commitWork(context, milestone, paths)
  const { judged, changed } = await judge(context, milestone, {
    by,
    text,
    report,
    breaches: [],
    runCodeChecks: context.runCodeChecks,
    commit,
  })
  // The loop may take up work that was rejected here.
  if (commit && !judged.status && store.state.leftover !== 'all') {
    store.state.leftover = [...new Set([...store.state.leftover, ...changed, ...milestone.stored.products])]
    await store.save()
  }
  return judged
}

function requireSensible(
  { name, progress, contract }: StoredMilestone,
  { decision, role }: Params<'milestone.answer'>,
): void {
  const refuse = (message: string, next: string): BenchError => new BenchError('input', message, next)
  if (progress.state === 'complete' || progress.state === 'abandoned')
    throw refuse(`${name} is ${progress.state}.`, 'Create another milestone.')
  if (role && (decision !== 'retry' || !contract.roles.includes(role) || comesBefore(progress.role, role)))
    throw refuse(
      `The work cannot go back to the ${ROLE_NAMES[role]}.`,
      'Name one of its roles, up to the current one, to try again.',
    )
  if (decision !== 'accept') return
  if (progress.role === 'evaluator')
    throw new BenchError(
      'refused',
      "Nobody can waive the Test Evaluator's report.",
      'Submit an evaluation of your own, or amend the contract.',
    )
  if (progress.rejections === 0) throw refuse('There is no rejected report to accept.', 'Have the role try again.')
}

export async function answer(
  context: MilestoneContext,
  name: string,
  params: Params<'milestone.answer'>,
): Promise<void> {
  const { host, store, repo } = context
  const { operator, decision, note, amend = false, keepChanges = false } = params
  const milestone = await StoredMilestone.open(foldersOf(context), name)
  if (!milestone) throw new BenchError('input', `${name} is a draft.`, 'Edit its contract, or delete its folder.')
  const { stored, turn, progress } = milestone
  const contract = amend ? await readContract(host.site.root, name) : null
  if (contract) milestone.contract = parseContract(CONTRACT_FILE, contract)
  requireSensible(milestone, params)
  const tree = await repo.tree()
  const changed = (await workIn(repo, milestone, tree)).map(({ path }) => path)
  if (decision === 'accept') {
    const refusal = await commitWork(context, milestone, changed)
    if (refusal) throw new BenchError('input', refusal, 'Commit the work yourself, and answer again.')
  }
  if (decision === 'accept' || keepChanges)
    Object.assign(stored, { trees: { ...stored.trees, turn: tree }, gates: JSON.stringify(context.codeChecks) })
  if (keepChanges || (decision === 'accept' && turn.role === 'implementer')) stored.carried = []
  else if (params.role && params.role !== turn.role)
    Object.assign(stored, { trees: { ...stored.trees, turn: tree }, carried: [...stored.carried, ...changed] })
  const entry: AnswerEntry = {
    kind: 'answer',
    number: turn.number,
    role: params.role ?? turn.role,
    at: new Date().toISOString(),
    by: operator,
    decision,
    note,
    amended: amend,
    keptChanges: keepChanges,
  }
  stored.history.push(entry)
  const papers = {
    [paperName(entry, 'answer')]: await answerText(host.resources, milestone, entry),
    ...(contract && { [CONTRACT_FILE]: contract }),
  }
  await fileAndCommit(context, milestone, papers, `record the answer "${decision}"`)

  const snapshot = await host.read()
  if (
    progress.state !== 'escalated' ||
    !plain(snapshot.project.humanRequest?.value ?? '').includes(`Milestone ${name}:`)
  )
    return
  await resume({ root: host.site.root, store, read: () => host.read() })
  await setHumanRequest(host.site.root, null)
  const { run } = store.state
  if (run?.outcome === 'blocked') run.reason = `Milestone ${name}: ${operator} has answered.`
  await store.save()
  await commitRecords(context, `${name}: go on after the answer`, isOwnPath)
}
