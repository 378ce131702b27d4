import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { calibrationFaults } from '../../../shared/model/calibration'
import { describeWeakening, WEAKENED_TITLE } from '../../../shared/model/code-checks'
import { describeBasis, type JudgedRequirement, type SignOffPreview } from '../../../shared/model/project'
import { wholeWording } from '../../../shared/model/wording'
import { readRun } from '../../evidence/artifacts'
import { criterionHash } from '../../evidence/requirements'
import { describeRun } from '../../evidence/run-record'
import { readingsFor } from '../../evidence/signed-readings'
import { verify } from '../../evidence/verify'
import { evidenceCell, evidenceLinks } from '../../evidence/write-back'
import { signOffRefusal } from '../../gate/sign-off'
import { overdueAmong } from '../../instruments/calibration'
import {
  appendRecord,
  closeHumanRequest,
  hashReport,
  previewResult,
  type Rich,
  setPhase,
  setRequirement,
  writeHandoff,
  writeResult,
} from '../../workspace/edit'
import { askedByOthers } from '../../workspace/editing/request'
import { cautionsOn } from './cautions'
import { commitSignOff, refreshOutlook } from './outlook'
import type { Core } from '../core/core'
import { requirementsIfSigned, requirementsOf, signOffOf } from '../status/verdicts'
import { openingOf } from '../evidence/catalogue'
import { remarksOn } from './remarks'
import { unreviewed } from './unreviewed'
import { requireShown } from './approval'

type Terms = Params<'project.previewSignOff'>
type Result = Omit<SignOffPreview, 'report' | 'request'> & { passing: JudgedRequirement[]; olderThanRun: boolean }

const OLDER =
  'The rest of this report was written before these runs, and has not been revised since. Where it differs, this section holds.'

/** What the requirements rest on once the open findings have been set aside. */
async function resultOf(core: Core): Promise<Result> {
  const { site, ledger } = core
  const passing = requirementsIfSigned(core)
  const cited = passing.flatMap(({ basis, backing }) => (basis === 'claimed' ? [] : backing))
  const ended = ledger.state.runs.filter(({ run }) => run.evidence.some((id) => cited.includes(id)))
  // `verify` names a run that cannot be read, and says what to do.
  const read = await Promise.all(ended.map(({ run }) => readRun(site.root, ledger.state, run.id).catch(() => null)))
  const runs = read.filter((run) => run !== null)
  const rows = passing.map((requirement) => {
    const { id, basis, backing, evidence } = requirement
    const own = runs.filter((run) => basis !== 'claimed' && run.evidence.some((each) => backing.includes(each)))
    const readings = readingsFor(requirement, own)
    return {
      id,
      criterion: wholeWording(requirement),
      basis: describeBasis(requirement),
      readings,
      evidence: basis === 'claimed' ? evidence : backing,
    }
  })
  const ofRuns = runs.flatMap((run) => {
    const [, text] = describeRun(run).fields.find(([name]) => name === 'Limitations') ?? []
    return typeof text === 'string' && text !== 'None noted.' ? `${run.evidence.join(', ')}: ${text}` : []
  })
  const undecided = core.project.rulings
    .filter(({ kind, unclear, isStep }) => kind === 'validation' && unclear && !isStep)
    .map(({ source, text }) => `${source.file}: "${text}" may be a step, and was passed over.`)
  const limitations = [
    ...passing.flatMap(({ id, note }) => (note ? `${id}: ${note}` : [])),
    ...ofRuns,
    ...undecided,
    ...(await unreviewed(core)),
    ...(await remarksOn(core.project.candidate?.hash ?? '', ...openingOf(core))),
  ]
  // Release 0.1.0 did not keep the report's hash, so its runs are taken to be the newer.
  const now = await hashReport(site.root)
  const calibration = [...new Set(runs.flatMap(({ devices }) => calibrationFaults(devices)))]
  const ranOverdue = runs.flatMap(({ devices }) =>
    devices.flatMap((each) => (each.calibration?.overdue ? each.name : [])),
  )
  const others = core.project.setup?.devices.filter(
    (device) => !ranOverdue.includes(device.name) && !core.bench.wiring.isSimulated(device),
  )
  calibration.push(
    ...overdueAmong(others ?? [], Date.now()).map((text) => `${text} No cited run used it after that day.`),
  )
  return {
    passing,
    rows,
    limitations,
    weakened: await core.loop.store.watch.findings(site.root),
    cautions: await cautionsOn(core, passing, runs),
    calibration,
    olderThanRun: ended.length > 0 && (ended.at(-1)?.report ?? now) === now,
  }
}

/** The section of the report. The preview and the sign-off both get it from here. */
function sectionOf(
  core: Core,
  result: Result,
  { candidate, operator, setAside = [] }: Terms,
  when: string,
): Parameters<typeof writeResult> {
  const { site, ledger } = core
  const aside = signOffOf(core, requirementsOf(core)).findings.map(
    ({ id, text, evidence, setAside: earlier }): Rich => {
      const { operator: by, reason } = earlier ?? {
        operator,
        reason: setAside.find(({ finding }) => finding === id)?.reason ?? '',
      }
      return [`Set aside by ${by}: ${text} `, ...evidenceLinks(ledger, evidence), ` Reason: "${reason}"`]
    },
  )
  const paragraphs: Rich[] = [
    [`VALIDATED. ${operator} signed off candidate `, { code: candidate }, ` ${when}.`],
    ...aside,
    ...(result.weakened.length ? [`${WEAKENED_TITLE}. ${result.weakened.map(describeWeakening).join(' ')}`] : []),
    ...result.cautions.map((text) => `Caution: ${text}`),
    ...result.limitations.map((text) => `Note on ${text}`),
    ...(result.olderThanRun ? [OLDER] : []),
  ]
  const rows = result.rows.map(({ id, basis, readings, evidence }) => [
    id,
    'PASS',
    basis === 'claimed' ? 'Claimed, and accepted at sign-off' : basis.replace(/^./, (first) => first.toUpperCase()),
    readings.join('; '),
    evidenceLinks(ledger, evidence),
  ])
  return [site.root, paragraphs, { head: ['Requirement', 'Status', 'Basis', 'Readings', 'Evidence'], rows }]
}

export async function previewSignOff(core: Core, terms: Terms): Promise<SignOffPreview> {
  const project = requireShown(await core.refresh(), terms.candidate)
  const result = await resultOf(core)
  const { rows, limitations, weakened, cautions, calibration, olderThanRun } = result
  const report = await previewResult(...sectionOf(core, result, terms, 'at the time of signing'))
  const request = askedByOthers(project.workspace.reading.humanRequest?.value)
  return { rows, limitations, weakened, cautions, calibration, report: { ...report, olderThanRun }, request }
}

export function signOff(core: Core, terms: Params<'project.signOff'>): Promise<null> {
  const { candidate, operator, accept } = terms
  return core.change(async (project) => {
    requireShown(project, candidate)
    const { site, ledger, station } = core
    const requirements = requirementsOf(core)
    const state = signOffOf(core, requirements)
    const given = terms.setAside ?? []
    const refusal = signOffRefusal(
      state,
      accept,
      given.map(({ finding }) => finding),
    )
    if (refusal) throw refusal
    await ledger.publish()
    const [damage] = (await verify(station, site)).problems
    if (damage) throw new BenchError('ledger', damage.message, damage.next, damage)

    const { claimed, findings } = state
    const reasons = findings.flatMap(({ id, text, setAside: earlier }) => {
      const reason = earlier?.reason ?? given.find(({ finding }) => finding === id)?.reason
      return reason === undefined ? [] : [{ finding: id, text, reason, isNew: !ledger.state.setAside.has(id) }]
    })
    const result = await resultOf(core)
    const at = new Date().toISOString()
    const request = askedByOthers(project.workspace.reading.humanRequest?.value)
    const said = [
      `Signed off candidate ${candidate}.`,
      claimed.length > 0 && `Accepted as claimed: ${claimed.join(', ')}.`,
      ...reasons.map(({ text, reason }) => `Set aside: ${text} "${reason}"`),
    ]
    const { id: record } = await appendRecord(site, 'H', [
      ['Timestamp', at],
      ['Type', 'approval'],
      ['Source', `${operator}, in Benchgate`],
      ['Human input', said.filter(Boolean).join(' ')],
      [
        'Interpretation / change',
        `The project is VALIDATED.${request ? ` This closes its request: "${request}"` : ''}`,
      ],
      ['Affected', requirements.map(({ id }) => id).join(', ')],
    ])
    const section = sectionOf(core, result, terms, `at ${at} (${record})`)
    // Until the ledger has the sign-off, the failed units overturn what is written here.
    const restated = result.passing.filter(({ id }) =>
      requirements.some((each) => each.id === id && each.passesOnOtherUnits),
    )
    for (const each of restated)
      await setRequirement(site.root, each.id, { status: 'PASS', evidence: evidenceCell(ledger, each) })
    const setAside = reasons.filter(({ isNew }) => isNew).map(({ finding, reason }) => ({ finding, reason }))
    await ledger.commit({ type: 'sign-off', operator, candidate, accepted: claimed, setAside })
    for (const each of restated) {
      const signed = { requirement: each.id, candidate, criterion: criterionHash(each), evidence: each.backing }
      await ledger.commit({ type: 'requirement', ...signed, status: 'PASS', carried: null })
    }
    await setPhase(site.root, 'VALIDATED')
    if (project.workspace.reading.humanRequest) await closeHumanRequest(site.root)
    await core.loop.setRequest(null)
    await writeHandoff(site.root, null)
    await writeResult(...section)
    await core.loop.store.watch.forget()
    await core.refresh()
    await refreshOutlook(core)
    // The sign-off is in the ledger whatever git says. The next start of the loop commits what is left.
    await commitSignOff(core).catch(() => {})
    return null
  })
}
