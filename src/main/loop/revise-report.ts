// The report is written before the bench is used. Before the operator is asked to sign it, an agent makes it true.
import { canSpend } from './budget'
import type { ActiveLoop } from './active-loop'
import { Work } from './iteration'
import { commitRecords, isOwnPath } from './own-files'
import { reportPrompt } from './prompts'

/** It has no access to the bench. */
export const REPORT_ROLE = 'report'

/** Whether the report is older than the last run on the bench, and no agent has yet been sent to revise it. */
export async function isReportDue({ host, store, run }: ActiveLoop): Promise<boolean> {
  const unreported = await host.unreportedRun()
  return unreported !== null && unreported !== store.state.reportedRun && canSpend(run.budget)
}

/** It may change only the report's words, since any other change could void the results. It uses none of `max_runs`. */
export async function reviseReport(loop: ActiveLoop): Promise<void> {
  const { host, store, repo } = loop
  const { gate, project } = host.peek()
  store.state.reportedRun = await host.unreportedRun()
  const undo = async (work: Work, before: string, isUndone: (path: string) => boolean, why: string): Promise<void> => {
    const changes = work.code.filter(({ path }) => isUndone(path))
    const [added = [], others = []] = [true, false].map((isNew) =>
      changes.filter(({ kind }) => (kind === 'added') === isNew).map(({ path }) => path),
    )
    if (added.length) await repo.remove(added)
    if (others.length) await repo.restore(before, others)
    // A person may have made the change while the agent worked.
    const copy = `\`git checkout ${work.tree.slice(0, 12)} -- FILE\` brings the change back.`
    if (changes.length) work.iteration.reasons.push(`${[...added, ...others].join(', ')} was put back: ${why}. ${copy}`)
    await work.look()
  }
  const revise = async (work: Work): Promise<void> => {
    const before = work.tree
    const prompt = reportPrompt(project.runs.filter(({ simulated }) => !simulated))
    await work.turn({ role: REPORT_ROLE, activity: 'Revising the report', prompt }, loop.codeChecks ?? [])
    await undo(work, before, (path) => !isOwnPath(path), 'this turn is for the report alone')
    if ((await loop.read()).gate.candidate !== gate.candidate) {
      await undo(work, before, () => true, 'its steps were changed, which would void the results')
    }
    await commitRecords(loop, 'Bring the report up to date', isOwnPath)
    if (work.code.length) Object.assign(work.iteration, { status: 'committed', commit: await repo.head() })
  }
  await Work.during(loop, 'Bring the report up to date', repo, revise, false)
}
