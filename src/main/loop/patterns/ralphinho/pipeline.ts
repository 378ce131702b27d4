import type { WorkUnit } from '../../../../shared/model/wide'
import { quoted } from '../../../workspace/editing/rich'
import { canSpend } from '../../budget'
import { broken } from '../../code-checks'
import type { Work } from '../../iteration'
import { bullets, cleanupPrompt, describeCodeChecks, HOW_TO_CLAIM, section } from '../../prompts'
import type { ActiveLoop } from '../../active-loop'
import { ALONGSIDE, sideTurn } from '../wide'

const BRIEFS = {
  research:
    'Read the code, the references and the libraries that this unit will touch. Report the facts that its author needs. Change nothing.',
  plan: 'Report a plan for this unit: its files, interfaces, tests and risks. Change nothing.',
  implement: 'Build this unit, with its tests, and nothing beyond it.',
  cleanup: 'Tidy this unit.',
  'spec-review': 'You did not write this. Check that it does all that its task asks, and no more.',
  review: 'You did not write this. Check that it is correct, tested, clear and safe for the hardware.',
  fix: 'Fix what was found in this unit.',
}
type Stage = keyof typeof BRIEFS

const PIPELINES: Record<WorkUnit['size'], Stage[]> = {
  small: ['implement', 'review'],
  medium: ['plan', 'implement', 'cleanup', 'review'],
  large: ['research', 'plan', 'implement', 'cleanup', 'spec-review', 'review'],
}

const isReview = (stage: Stage): boolean => stage.endsWith('review')
const reads = (stage: Stage): boolean => isReview(stage) || stage === 'research' || stage === 'plan'

/** One pass of a unit, up to the merge queue. Each stage is a fresh agent. */
export class Pipeline {
  constructor(
    private readonly loop: ActiveLoop,
    private readonly work: Work,
    private readonly unit: WorkUnit,
    /** The commit that the unit's branch began at. */
    private readonly base: string,
  ) {}

  /** Gives why the unit cannot land, or null. */
  async run(): Promise<string | null> {
    const { loop, unit, work } = this
    for (const stage of PIPELINES[unit.size].filter((name) => !unit.stages.some((done) => done.name === name))) {
      const skipped = stage === 'cleanup' && !(loop.config.cleanup && canSpend(loop.run.budget))
      const { report, diagnosis } = skipped
        ? { report: '', diagnosis: null }
        : await (isReview(stage) ? this.review(stage) : this.take(stage))
      if (diagnosis) return diagnosis
      if (stage === 'implement' && (await work.since(this.base)).length === 0)
        return `The agent changed nothing. ${report}`
      unit.stages.push({ name: stage, report })
      await loop.save()
    }
    return null
  }

  private async take(
    stage: Stage,
    finding = '',
  ): Promise<{ report: string; diagnosis: string | null; claimed: boolean }> {
    const { work, unit, loop } = this
    const assignment = { role: stage, activity: `${unit.id}: ${stage}`, prompt: await this.promptOf(stage, finding) }
    const env = { BENCHGATE_UNIT: unit.id, BENCHGATE_PASS: String(unit.pass) }
    const codeChecks = stage === 'implement' ? (loop.codeChecks ?? []) : work.iteration.gates
    const { report, fault, request, claimed, undone } = await sideTurn(
      work,
      { ...assignment, env },
      codeChecks,
      reads(stage),
    )
    const asked = request && `It asks for a person: ${request.blocker} ${request.action}`
    return {
      report,
      claimed,
      diagnosis: asked ?? (fault && `The ${stage} agent did not finish: ${fault}`) ?? (undone.join(' ') || null),
    }
  }

  /** What the code checks or the reviewer find is fixed once, and then checked again. */
  private async review(stage: Stage): Promise<{ report: string; diagnosis: string | null }> {
    const { work, loop } = this
    const look = async (): Promise<string | null> => {
      const failed = broken(await work.codeChecksNow(), loop.codeChecks ?? [])
      if (failed.length) return `It breaks the code checks.\n${describeCodeChecks(failed).join('\n')}`
      const { claimed, report, diagnosis } = await this.take(stage)
      return diagnosis ?? (claimed ? null : `The ${stage} did not accept it.\n${report}`)
    }
    const finding = await look()
    return { report: '', diagnosis: finding && ((await this.take('fix', finding)).diagnosis ?? (await look())) }
  }

  private async promptOf(stage: Stage, finding: string): Promise<string> {
    const { unit, work, base } = this
    const files = (await work.since(base)).map(({ path }) => path)
    const verdict = `Change nothing. If it should land, ${HOW_TO_CLAIM}. Otherwise say what is wrong, and claim nothing.`
    // A reviewer is told nothing that the author said.
    const handed = isReview(stage) ? [] : unit.stages.filter(({ report }) => report)
    const evictions = isReview(stage) ? [] : unit.evictions
    return [
      stage === 'cleanup' ? cleanupPrompt(files) : `# Unit ${unit.id}: ${stage}\n\n${BRIEFS[stage]}\n\n`,
      section(`The unit: ${unit.title}`, [quoted(unit.task), `\n${ALONGSIDE}`, isReview(stage) && verdict]),
      section(`Changed so far (git diff ${base})`, stage === 'cleanup' ? [] : bullets(files)),
      ...handed.map(({ name, report }) => section(`From the ${name} stage`, [quoted(report)])),
      ...evictions.map(({ branch, diagnosis }) =>
        section(`An earlier pass was evicted; its work is on ${branch}`, [quoted(diagnosis)]),
      ),
      section('What was found', [finding && quoted(finding)]),
    ].join('')
  }
}
