// A run or a recording as the JSON record of an OpenHTF test. OpenHTF has no INCONCLUSIVE and no simulation: neither is PASS.
import { calibrationFaults } from '../../../shared/model/calibration'
import { countIn, type Ending, judgedNothing, NOTHING_JUDGED, type Run } from '../../../shared/model/run'
import { isRecording, type Judged } from '../../../shared/record-content'
import { allSteps } from '../../procedure/run-state'
import type { Dossier, ExportFile } from './dossier'
import { type Phase, phasesOf, phasesOfRecording } from './openhtf-phases'
import { Pictures } from './pictures'
import { type OtherRecord, shortfallOf, titleOf } from './records'

/** OpenHTF's own name for a unit that was not identified. */
const NO_SERIAL = 'UNKNOWN_DUT'
const ABORTS: Ending['cause'][] = ['stop', 'revoked', 'closed', 'signal']
const INFO = 20

interface Test {
  record: string
  name: string
  serial: string | null
  from: string
  to: string
  verdict: Judged
  aborted: boolean
  simulated: boolean
  /** By code. */
  details: Record<string, string | false | null | undefined>
  phases: Phase[]
  log: { at: string; message: string }[]
  metadata: object
}

/** A name that comes again gets a number, since OpenHTF keeps measurements by name. */
function byName<T extends { name: string }>(items: T[]): Record<string, T> {
  const named = new Map<string, T>()
  const seen = new Map<string, number>()
  for (const item of items) {
    let { name } = item
    while (named.has(name)) {
      seen.set(item.name, (seen.get(item.name) ?? 1) + 1)
      name = `${item.name} ${seen.get(item.name)}`
    }
    named.set(name, { ...item, name })
  }
  return Object.fromEntries(named)
}

function phaseJson(phase: Phase, id: number, simulated: boolean): object {
  const { name, docstring, source, marginal, attachments } = phase
  return {
    name,
    descriptor_id: id,
    codeinfo: { name, docstring, sourcecode: source },
    start_time_millis: Date.parse(phase.from),
    end_time_millis: Date.parse(phase.to),
    outcome: simulated ? 'SKIP' : phase.outcome,
    result: { phase_result: simulated ? 'SKIP' : phase.result },
    marginal,
    measurements: byName(phase.measurements.map((each) => (simulated ? { ...each, outcome: 'UNSET' } : each))),
    attachments,
    options: null,
    subtest_name: null,
    diagnosers: [],
    diagnosis_results: [],
    failure_diagnosis_results: [],
  }
}

function recordJson(dossier: Dossier, test: Test): string {
  const { record, name, verdict, simulated, phases } = test
  const station = dossier.stationOf(record)
  const verified = dossier.verification.ok && dossier.unreadable.length === 0
  const details = {
    SIMULATION: simulated && `No hardware was involved. The verdict in simulation was ${verdict}.`,
    NOTHING_JUDGED: verdict === 'recorded' && NOTHING_JUDGED,
    ...test.details,
    NOT_VERIFIED: !verified && "Some of the workspace's evidence is not as it was signed.",
  }
  const unjudged = test.aborted && !simulated ? 'ABORTED' : 'ERROR'
  const json = {
    dut_id: `${simulated ? 'SIMULATED ' : ''}${test.serial ?? NO_SERIAL}`,
    station_id: station,
    start_time_millis: Date.parse(test.from),
    end_time_millis: Date.parse(test.to),
    outcome: !simulated && (verdict === 'PASS' || verdict === 'FAIL') ? verdict : unjudged,
    outcome_details: Object.entries(details).flatMap(([code, description]) =>
      description ? { code, description } : [],
    ),
    marginal: phases.some(({ marginal, outcome }) => marginal && outcome !== 'SKIP'),
    metadata: {
      test_name: `${dossier.project.title}: ${name}`,
      config: { station_id: station },
      benchgate: { record, verdict, simulated, verified, ...test.metadata },
    },
    code_info: { name: 'benchgate', docstring: null, sourcecode: '' },
    phases: phases.map((phase, index) => phaseJson(phase, index + 1, simulated)),
    subtests: [],
    branches: [],
    diagnosers: [],
    diagnoses: [],
    log_records: test.log.map(({ at, message }) => ({
      level: INFO,
      logger_name: 'benchgate',
      source: 'run.json',
      lineno: 0,
      timestamp_millis: Date.parse(at),
      message,
    })),
  }
  return `${JSON.stringify(json, null, 1)}\n`
}

async function testOfRun(dossier: Dossier, run: Run): Promise<Test> {
  const { id, procedure, candidate, lot, variant, operator, grant: approval, bench, ending, simulated } = run
  const verdict = judgedNothing(run) ? 'recorded' : (run.verdict ?? 'INCONCLUSIVE')
  const left = countIn(run) - run.steps.filter(({ setUp }) => !setUp).length
  const setAside = dossier.project.signOff.findings.find((finding) => finding.id === id)?.setAside
  const attempts = allSteps(run).flatMap((step) => step.attempts)
  const uncertainties = attempts
    .flatMap(({ measurements }) => measurements)
    .filter(({ uncertainty }) => uncertainty !== undefined)
    .map(({ name, unit, point, uncertainty, guardBand }) => ({
      name,
      at: point?.at,
      unit,
      uncertainty,
      guard_band: guardBand,
    }))
  const instruments = run.devices.map(({ name, identity, calibration, uncertainties: stated }) => ({
    name,
    identity,
    calibration,
    uncertainties: stated,
  }))
  return {
    record: run.evidence[0] ?? '',
    name: procedure,
    serial: run.serial,
    from: run.startedAt,
    to: run.endedAt ?? run.startedAt,
    verdict,
    aborted: ending !== null && ABORTS.includes(ending.cause),
    simulated,
    details: {
      [verdict]: (verdict === 'FAIL' || verdict === 'INCONCLUSIVE') && (run.unearned ?? ending?.detail ?? verdict),
      PARTIAL: left > 0 && `Steps of the procedure that this run left out: ${left}.`,
      CALIBRATION: calibrationFaults(run.devices).join(' '),
      SET_ASIDE: setAside && `By ${setAside.operator}: ${setAside.reason}`,
    },
    phases: await phasesOf(run, new Pictures(dossier)),
    log: attempts.flatMap(({ startedAt, log }) => log.map((message) => ({ at: startedAt, message }))),
    metadata: {
      run: id,
      procedure,
      candidate,
      lot,
      variant,
      operator,
      grant: approval,
      bench,
      instruments,
      uncertainties,
    },
  }
}

function testOfRecording(record: OtherRecord): Test {
  const { id, fields, simulated, candidate } = record
  const from = fields.Date ?? ''
  const lengthS = Number(/, over ([\d.]+) s:/.exec(fields.Result ?? '')?.[1] ?? 0)
  const to = new Date(Date.parse(from) + 1000 * lengthS).toISOString()
  return {
    record: id,
    name: titleOf(record),
    serial: null,
    from,
    to,
    verdict: record.verdict ?? 'recorded',
    aborted: false,
    simulated,
    details: { RECORDING: shortfallOf(record) },
    phases: phasesOfRecording(record, from, to),
    log: [],
    metadata: { candidate, configuration: fields.Configuration },
  }
}

export async function* openHtfRecords(dossier: Dossier): AsyncGenerator<ExportFile> {
  // A run's id comes from a ledger, which may be anyone's.
  const file = (stem: string, test: Test): ExportFile => ({
    name: `${stem.replace(/[^\w-]/g, '_')}.json`,
    text: recordJson(dossier, test),
  })
  for (const run of dossier.runs) yield file(run.id, await testOfRun(dossier, run))
  for (const record of dossier.records.filter(isRecording))
    yield file(`recording-${record.id}`, testOfRecording(record))
}
