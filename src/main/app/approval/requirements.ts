import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { JudgedRequirement } from '../../../shared/model/project'
import { criterionHash } from '../../evidence/requirements'
import { evidenceLinks } from '../../evidence/write-back'
import { short } from '../../ledger/rows'
import { appendRecord, setRequirement } from '../../workspace/edit'
import { requireShown } from './approval'
import type { Core } from '../core/core'
import { stepsOf } from '../core/project'
import { requirementsOf } from '../status/verdicts'

function findRequirement(core: Core, id: string): JudgedRequirement {
  const found = requirementsOf(core).find((requirement) => requirement.id === id)
  if (found) return found
  throw new BenchError('input', `There is no requirement ${id}.`, "Use an id from STATE.md's table.")
}

export function linkStep(core: Core, { requirement, step, linked }: Params<'requirement.link'>): Promise<null> {
  return core.change(async ({ procedures }) => {
    findRequirement(core, requirement)
    if (!stepsOf(procedures).some(({ key }) => key === step)) {
      throw new BenchError('input', 'That step is no longer in a procedure.', 'Pick it again.')
    }
    await core.ledger.commit({ type: 'link', requirement, step, linked })
    core.publisher.changed('project')
    return null
  })
}

export function carryForward(core: Core, params: Params<'requirement.carry'>): Promise<null> {
  const { requirement: id, candidate, operator, reason } = params
  return core.change(async (project) => {
    requireShown(project, candidate)
    core.bench.requireFree()
    const { site, ledger } = core
    const requirement = findRequirement(core, id)
    if (requirement.basis !== 'stale') {
      throw new BenchError('refused', `${id} has no stale PASS to carry forward.`, 'Run its steps.')
    }
    const evidence = requirement.backing
    const criterion = criterionHash(requirement)
    const { id: record } = await appendRecord(site, 'H', [
      ['Timestamp', new Date().toISOString()],
      ['Type', 'override'],
      ['Source', `${operator}, in Benchgate`],
      ['Human input', `"${reason}"`],
      [
        'Interpretation / change',
        `The PASS in ${evidence.join(', ')} is carried forward to candidate ${short(candidate)}.`,
      ],
      ['Affected', id],
    ])
    await ledger.commit({
      type: 'requirement',
      requirement: id,
      status: 'PASS',
      candidate,
      criterion,
      evidence,
      carried: { operator, reason },
    })
    await setRequirement(site.root, id, {
      status: 'PASS',
      evidence: [...evidenceLinks(ledger, evidence), `, carried forward by ${record}`],
    })
    await core.refresh()
    return null
  })
}
