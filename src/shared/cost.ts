import type { Cost } from './model/loop'

/** A cost always comes with how it is known. One that is unknown is never shown as nothing. */
export function describeCost({ usd, basis }: Cost): string {
  const amount = usd > 0 && usd < 0.005 ? 'under $0.01' : `$${usd.toFixed(2)}`
  if (basis === 'reported' && usd === 0) return 'none reported'
  if (basis !== 'unknown') return `${amount} ${basis}`
  return usd > 0 ? `unknown, beyond ${amount}` : 'unknown'
}
