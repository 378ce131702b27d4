import type { BenchState } from '../../shared/model/bench'
import { calibrationFaults, describeInstrument, type InstrumentFacts } from '../../shared/model/calibration'
import { describeGateFault, describeResults, type LeaseView } from '../../shared/model/lease'
import type { Measurement } from '../../shared/model/run'
import type { LeaseOutcome } from '../bench/lease/lease'
import type { Approval } from '../gate/approval'
import { type Fields, fileLinks, leaseCaveat, recordRows, REPORTED_CAVEAT } from './run-record'

export interface HeldLeaseFacts {
  view: LeaseView
  outcome: LeaseOutcome
  measurements: Measurement[]
  instruments: InstrumentFacts[]
  approval: Approval
  operator: string | null
  simulated: boolean
  bench: BenchState
}

/** The E record of a lease that was held open. It has no steps, so it bears on no requirement. */
export function describeLease(facts: HeldLeaseFacts): {
  fields: Fields
  table?: { head: string[]; rows: string[][] }
} {
  const { view, outcome, measurements, instruments, approval, operator, simulated, bench } = facts
  const devices = view.devices.map(({ name }) => name).join(', ')
  const by = operator ? ` by ${operator}` : ''
  const exit = outcome.exitCode === null ? '' : `Exit code ${outcome.exitCode}. `
  const kind = view.gated ? 'Gated use' : 'A lease'
  const { results } = view
  const found = [outcome.fault && describeGateFault(outcome.fault), results && describeResults(results)].filter(Boolean)
  const judged = found.length ? `${found.join(' ')} ` : 'Nothing was judged. '
  const rows = recordRows({ measurements }, 'its files')
  return {
    fields: [
      ['Date', view.startedAt],
      ['Kind / scope', simulated ? 'simulation' : 'measurement'],
      [
        'Method',
        view.command
          ? [`${kind} of ${devices}${by} to `, { code: view.command }]
          : `${kind} of ${devices}, held open${by}`,
      ],
      [
        'Configuration',
        [
          `candidate ${approval.candidate}`,
          `grant ${approval.id}`,
          ...instruments.map((each) => `device ${describeInstrument(each)}`),
        ].join('; '),
      ],
      ['Result', `${judged}${exit}Bench: ${bench}.`],
      ['Artifacts / references', outcome.files.length ? fileLinks(outcome.files) : 'none'],
      [
        'Limitations',
        [
          ...calibrationFaults(instruments),
          leaseCaveat(view),
          ...(results ? [REPORTED_CAVEAT] : []),
          ...outcome.notes,
        ].join(' '),
      ],
    ],
    ...(results && { table: { head: ['What', 'Value', 'Limit', 'Verdict'], rows } }),
  }
}
