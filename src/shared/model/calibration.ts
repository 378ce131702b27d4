/** An instrument's calibration, as bench.yaml states it. Dates are days, as in 2026-03-01. */
export interface StatedCalibration {
  date: string | null
  /** The last day on which it holds. */
  due: string
  certificate: string | null
  /** The serial number on the certificate. */
  serial: string | null
}

/** The same, on the day that the instrument was used. */
export interface Calibration extends StatedCalibration {
  overdue: boolean
  /** The unit that answered gave an identity without the certificate's serial number. */
  otherUnit?: boolean
}

/** What a record says of an instrument that was used. */
export interface InstrumentFacts {
  name: string
  identity: string | null
  /** Absent where bench.yaml states none. */
  calibration?: Calibration
  /** Those that are stated, by operation or channel: "0.05 % + 2 mV". */
  uncertainties?: Record<string, string>
}

export function describeCalibration({ date, due, certificate, serial, overdue }: Calibration): string {
  const parts = [
    date && `calibrated ${date}`,
    `${overdue ? 'OVERDUE since' : 'due'} ${due}`,
    certificate && `certificate ${certificate}`,
    serial && `for serial number ${serial}`,
  ]
  return parts.filter(Boolean).join(', ')
}

export const describeUncertainties = (uncertainties: Record<string, string>): string =>
  Object.entries(uncertainties)
    .map(([name, text]) => `${name} ±(${text})`)
    .join(', ')

/** "dmm (identity), calibrated …, uncertainty of voltage ±(…)" */
export function describeInstrument({ name, identity, calibration, uncertainties }: InstrumentFacts): string {
  const parts = [
    identity ? `${name} (${identity})` : name,
    calibration && describeCalibration(calibration),
    uncertainties && `uncertainty of ${describeUncertainties(uncertainties)}`,
  ]
  return parts.filter(Boolean).join(', ')
}

/** What is wrong with the calibration of instruments that were used, a sentence each. */
export function calibrationFaults(instruments: InstrumentFacts[]): string[] {
  return instruments.flatMap(({ name, calibration }) => {
    const { overdue, due, otherUnit, serial } = calibration ?? {}
    return [
      ...(overdue ? [`The calibration of ${name} was overdue: it was due on ${due}.`] : []),
      ...(otherUnit ? [`The calibration of ${name} is for serial number ${serial}, and another unit answered.`] : []),
    ]
  })
}
