import { describeUncertainties, type InstrumentFacts } from '../../../shared/model/calibration'
import type { Run } from '../../../shared/model/run'
import { groupBy } from '../../../shared/points'
import { listSome } from '../../../shared/words'
import { code, type Content, markup, status, table, unbroken } from './html'

const RECORDS_NAMED = 4

function rowOf({ name, identity, calibration, uncertainties }: InstrumentFacts): Content[] {
  const { date, due, certificate, serial, overdue, otherUnit } = calibration ?? {}
  const stated = uncertainties && markup`<br><span class="quiet">${describeUncertainties(uncertainties)}</span>`
  return [
    name,
    [identity ? code(identity) : 'Not read', stated],
    date ? unbroken(date) : !calibration && 'Not stated',
    [due && unbroken(due), overdue && markup` ${status('OVERDUE')}`],
    [certificate, otherUnit && markup` <strong class="bad">for another unit, ${serial}</strong>`],
  ]
}

/** Each instrument as it was when it was used. One that was swapped or became overdue has a row for each state. */
export function instrumentTable(runs: Run[]): Content {
  const uses = runs
    .filter(({ simulated }) => !simulated)
    .flatMap(({ devices, evidence }) => devices.map((device) => ({ device, evidence })))
  const kinds = groupBy(uses, ({ device: { name, identity, calibration, uncertainties } }) =>
    JSON.stringify([name, identity, calibration, uncertainties]),
  )
  const rows = [...kinds.values()].flatMap((same) => {
    const records = listSome(same.flatMap(({ evidence }) => evidence).reverse(), RECORDS_NAMED)
    return same[0] ? [[...rowOf(same[0].device), records]] : []
  })
  const head = ['Name', 'Identity and uncertainty', 'Calibrated', 'Due', 'Certificate', 'Used in']
  return rows.length > 0 && markup`<h2>Instruments</h2>${table(head, rows)}`
}
