// What a sign-off must show of the candidate besides the runs that its requirements cite.
import { listSome } from '../../../shared/words'
import { readDigests } from '../../evidence/run-digests'
import { inWorker } from '../../system/worker'
import { openCatalogue, type Opening } from '../evidence/catalogue'

const NAMED = 10

export const { remarksOn } = inWorker({
  /** The marginal passes of any unit, and the recordings and leases that failed. */
  async remarksOn(candidate: string, ...opening: Opening): Promise<string[]> {
    const { site, runs, entries } = await openCatalogue(...opening)
    const own = runs.filter(({ summary }) => summary.candidate === candidate && !summary.simulated)
    const marginal = (await readDigests(site, own)).digests.flatMap(({ run, steps }) => {
      const readings = steps.flatMap(({ attempts }) => attempts.at(-1)?.readings ?? [])
      const names = readings.filter((each) => each.marginal && each.verdict === 'PASS').map(({ name }) => name)
      const unit = run.serial === null ? '' : ` of unit ${run.serial}`
      return names.length ? `${[...new Set(names)].join(' and ')}${unit} (${run.evidence.join(', ')})` : []
    })
    const failed = entries.flatMap(({ id, run, record, verdict }) => {
      const isOwn = record?.fields.Configuration?.includes(candidate) && record.fields['Kind / scope'] === 'measurement'
      return !run && isOwn && verdict === 'FAIL' ? id : []
    })
    return [
      ...(marginal.length ? [`marginal passes: ${listSome(marginal, NAMED)}.`] : []),
      ...(failed.length
        ? [`recordings and leases: ${listSome(failed, NAMED)} failed, and no requirement counts that.`]
        : []),
    ]
  },
})
