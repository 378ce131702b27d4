import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { JudgedRequirement } from '../../../shared/model/project'
import { criterionHash } from '../../evidence/requirements'
import { verify } from '../../evidence/verify'
import { evidenceLinks } from '../../evidence/write-back'
import { short } from '../../ledger/rows'
import {
  appendRecord,
  setHumanRequest,
  setPhase,
  setRequirement,
  writeHandoff,
  writeResult,
} from '../../workspace/edit'
import { requireShown } from './approval'
import type { Core } from '../core/core'
import { stepsOf } from '../core/project'
import { requirementsOf, signOffOf } from '../status/views'

const BASES = {
  verified: 'Run on this candidate',
  carried: 'Carried forward',
  claimed: 'Claimed, and accepted at sign-off',
}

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
    const last = ledger.state.requirements.get(id)
    if (requirement.basis !== 'stale' || !last) {
      throw new BenchError('refused', `${id} has no stale PASS to carry forward.`, 'Run its steps.')
    }
    const { evidence } = last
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

export function signOff(core: Core, { candidate, operator, accept }: Params<'project.signOff'>): Promise<null> {
  return core.change(async (project) => {
    requireShown(project, candidate)
    const { site, ledger, station } = core
    const requirements = requirementsOf(core)
    const { obstacles, claimed } = signOffOf(core, requirements)
    if (obstacles.length) throw new BenchError('refused', obstacles.join(' '), 'Settle that, then sign off.')
    const unaccepted = claimed.filter((id) => !accept.includes(id))
    if (unaccepted.length) {
      throw new BenchError(
        'refused',
        `No run backs the PASS of ${unaccepted.join(', ')}.`,
        'Accept it, or run its steps.',
      )
    }
    await ledger.publish()
    const [damage] = (await verify(station, site)).problems
    if (damage) throw new BenchError('ledger', damage.message, damage.next, damage)

    const at = new Date().toISOString()
    const { id: record } = await appendRecord(site, 'H', [
      ['Timestamp', at],
      ['Type', 'approval'],
      ['Source', `${operator}, in Benchgate`],
      [
        'Human input',
        `Signed off candidate ${candidate}.${claimed.length ? ` Accepted as claimed: ${claimed.join(', ')}.` : ''}`,
      ],
      ['Interpretation / change', 'The project is VALIDATED.'],
      ['Affected', requirements.map(({ id }) => id).join(', ')],
    ])
    await ledger.commit({ type: 'sign-off', operator, candidate, accepted: claimed })
    await setPhase(site.root, 'VALIDATED')
    await setHumanRequest(site.root, null)
    await writeHandoff(site.root, null)
    const rows = requirements.map(({ id, basis, evidence }) => {
      const signed = basis === 'claimed' ? evidence : (ledger.state.requirements.get(id)?.evidence ?? [])
      return [id, 'PASS', BASES[basis as keyof typeof BASES], evidenceLinks(ledger, signed)]
    })
    const summary = [`VALIDATED. ${operator} signed off candidate `, { code: candidate }, ` at ${at} (${record}).`]
    await writeResult(site.root, [summary], { head: ['Requirement', 'Status', 'Basis', 'Evidence'], rows })
    await core.refresh()
    return null
  })
}
