import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { BenchView } from '../../../shared/model/bench'
import { filesIn, MAX_RESULT_FILES } from '../../bench/lease/results'
import { runFolder } from '../../evidence/artifacts'
import { type Fields, fileLinks } from '../../evidence/run-record'
import { recordEvidence } from '../../evidence/record-evidence'
import { isTroubled } from '../../gate/safety'
import { advance, runVerdict } from '../../procedure/run-state'
import { clearInFlight } from '../../workspace/edit'
import { closeRun } from './active-run'
import type { Core } from '../core/core'
import { refreshOutlook } from '../approval/outlook'
import { benchView } from '../status/views'

/** Writes the record of each run that its owner never finished, from its journal. Nothing is sent. */
export async function recordInterrupted(core: Core): Promise<void> {
  for (const journalled of core.journals.interrupted) {
    const { run } = journalled
    if (run.endedAt === null) {
      const guarded = core.bench.outputs.crashed && core.ledger.state.latest.takeover !== null
      const detail = `Benchgate ended in the middle of the run${guarded ? ', and the guardian took over' : ''}.`
      advance(run, { type: 'ending', ending: { cause: 'crash', detail } })
      run.bench = core.bench.state
    }
    run.verdict = runVerdict(run)
    await closeRun(core, journalled)
    await core.refresh()
  }
}

/** What the leases since the last reconciliation left in their folders, and no record has signed. */
async function leftByLeases({ site, ledger }: Core): Promise<string[]> {
  const signed = new Set([...ledger.state.signedFiles()].map((file) => file.split('/', 3).join('/')))
  const folders = ledger.state.leases.map(runFolder).filter((folder) => !signed.has(folder))
  return (await Promise.all(folders.map((folder) => filesIn(site.root, folder)))).flat().slice(0, MAX_RESULT_FILES)
}

export function reconcile(core: Core, { operator, found, safe }: Params<'bench.reconcile'>): Promise<BenchView> {
  return core.change(async ({ workspace }) => {
    core.bench.requireFree()
    const { site, ledger, bench } = core
    const { interruption, state } = benchView(core)
    const entry = workspace.reading.continuity.inFlight?.value
    if (!interruption && !entry && !isTroubled(state)) {
      throw new BenchError(
        'input',
        'Nothing is in flight, and the bench is accounted for.',
        'There is nothing to reconcile.',
      )
    }
    const ours = core.journals.interrupted.some(({ inFlight }) => inFlight)
    await recordInterrupted(core)
    const fields: Fields = [
      ['Date', new Date().toISOString()],
      ['Kind / scope', 'human report'],
      ['Method', `${operator} looked at the bench, which Benchgate showed as ${state}.`],
      ['Configuration', `In flight: ${interruption?.inFlight.join('; ') || entry || 'nothing'}`],
      ['Result', `"${found}" The operator ${safe ? 'found' : 'did not find'} the bench safe.`],
    ]
    const files = await leftByLeases(core)
    if (files.length) {
      const caveat = 'A lease was cut short. Its files are signed as they were found now, and may be incomplete.'
      fields.push(['Artifacts / references', fileLinks(files)], ['Limitations', caveat])
    }
    await recordEvidence(site.root, ledger, { fields }, files)
    await ledger.commit({ type: 'reconciliation', operator, found, safe })
    await bench.reconcile(operator, safe)
    if (entry && !ours) await clearInFlight(site.root)
    await core.refresh()
    await refreshOutlook(core)
    return benchView(core)
  })
}
