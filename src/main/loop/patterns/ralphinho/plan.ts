import { z } from 'zod'
import { BenchError, describeFailure } from '../../../../shared/errors'
import { unitSchema, type WorkUnit } from '../../../../shared/model/wide'
import { readText } from '../../../system/files'
import { quoted } from '../../../workspace/editing/rich'
import { resolveInside } from '../../../system/paths'
import { inFlight } from '../../continuity'
import { Work } from '../../iteration'
import { commitRecords, isRecordPath } from '../../own-files'
import { section } from '../../prompts'
import type { ActiveLoop } from '../../active-loop'
import { specOf } from '../wide'
import { parseGraph, UNITS_FILE } from './graph'

const TRIES = 2
const EXAMPLE = `version: 1
units:
  - id: parser
    title: Parse the replies
    size: small
    task: What to build, in which files, and how to tell that it is done.
  - id: driver
    size: large
    needs: [parser]
    task: ...`

async function readGraph(root: string): Promise<WorkUnit[] | null> {
  const file = await resolveInside(root, UNITS_FILE)
  return file ? parseGraph((await readText(file)) ?? '') : null
}

/** Reads the graph from its file, if there is one. A unit whose task is unchanged keeps its progress. */
export async function loadGraph({ root, store, run }: ActiveLoop): Promise<WorkUnit[] | null> {
  const units = await readGraph(root)
  if (!units) return null
  const saved = new Map(
    z
      .array(unitSchema)
      .catch([])
      .parse(store.state.patterns.ralphinho)
      .map((unit) => [unit.id, unit]),
  )
  const resumed = units.map((unit): WorkUnit => {
    const before = saved.get(unit.id)
    if (!before) return unit
    // A later pass has a branch of its own, so the work on the old task is kept.
    if (before.task !== unit.task) return { ...unit, pass: before.pass + 1, forgiven: before.pass }
    const { title, size, needs, layer } = unit
    const forgiven = before.status === 'failed' && { status: 'evicted' as const, forgiven: before.pass - 1 }
    return { ...before, title, size, needs, layer, iteration: run.units ? before.iteration : null, ...forgiven }
  })
  return (store.state.patterns.ralphinho = run.units = resumed)
}

/** Gives the paths that are still not committed. */
export const commitUnits = (loop: ActiveLoop): Promise<string[]> =>
  commitRecords(loop, 'Record the work units', (path) => isRecordPath(path) || path === UNITS_FILE)

/** Has an agent write the graph. An invalid graph is sent back once. */
export async function plan(loop: ActiveLoop): Promise<void> {
  const spec = await specOf(loop)
  const codeChecks = await loop.baseline()
  const prompt = (fault: string): string =>
    [
      `# Plan\n\nDivide the work that ${spec} asks for into units, and write them to ${UNITS_FILE}. Write no code.\n\n`,
      section('How', [
        'Prefer few units, each with its own tests. Units with no chain of `needs` between them are built at the same time, so give them different files.',
        'A size is small, medium or large. The larger it is, the more planning and review the unit gets.',
        quoted(EXAMPLE),
      ]),
      section('Your last graph was sent back', [fault]),
    ].join('')
  await Work.during(loop, `Divide ${spec} into work units`, loop.repo, async (work) => {
    await inFlight(loop, 'planning the work units', async () => {
      for (let [tried, fault] = [1, '']; ; tried++) {
        const said = await work.turn({ role: 'decompose', activity: 'Planning', prompt: prompt(fault) }, codeChecks)
        const missing = new BenchError(
          'internal',
          `The agent wrote no ${UNITS_FILE}. ${said.fault ?? ''}`.trim(),
          'Try again, or write it yourself.',
        )
        const error = await readGraph(loop.root).then(
          (units) => (units ? null : missing),
          (error: unknown) => error,
        )
        if (error === null) return
        if (!(error instanceof BenchError) || tried === TRIES) throw error
        fault = describeFailure(error)
        loop.note(work.iteration, `Sent back: ${fault}`)
      }
    })
    // The graph alone is a record, which no code check holds up.
    if (work.code.some(({ path }) => path !== UNITS_FILE)) await work.commit()
    else {
      await commitUnits(loop)
      Object.assign(work.iteration, { status: 'committed', commit: await loop.repo.head() })
    }
  })
}
