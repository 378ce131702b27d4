// May this be asked of a unit that nobody has approved?
import type { BenchError } from '../../shared/errors'
import type { Visit } from '../../shared/model/inquiry'
import { type Circumstances, crashRefusal, type Permit } from './admission'
import { NO_APPROVAL, refusal } from './approval'
import { extentOf } from './send'
import { Token } from './token'

const textOf = (visits: Visit[]): string =>
  JSON.stringify(visits.map(({ connection, unit, requests }) => [connection, unit, requests]))

/** `confirmed` is what the operator was shown, and `visits` what would be sent now. */
export function admitInquiry(
  visits: Visit[],
  confirmed: Visit[],
  { crashed, ledgerFailure }: Pick<Circumstances, 'crashed' | 'ledgerFailure'>,
): Permit | BenchError {
  const unfit = crashRefusal(crashed) ?? ledgerFailure
  if (unfit) return unfit
  if (textOf(visits) !== textOf(confirmed)) {
    return refusal('What would be sent has changed since it was shown.', 'Start again, and look at it once more.')
  }
  return new Token({ purpose: 'inquiry', approval: NO_APPROVAL, status: 'none', confirmed: true, visits })
}

/** Null where this request may go to this unit. With no request, it is only being opened. */
export function inquiryRefusal(
  permit: Permit,
  { connection, unit }: Omit<Visit, 'requests'>,
  request: string | null,
): BenchError | null {
  const { visits = [] } = Token.termsOf(permit)
  const isShown = (visit: Visit): boolean =>
    visit.connection === connection && visit.unit === unit && (request === null || visit.requests.includes(request))
  if (extentOf(permit, undefined, 0) === 'as shown' && visits.some(isShown)) return null
  return refusal(
    `${request ?? connection} is not among what was confirmed.`,
    'Approve the device, and use the terminal.',
  )
}
