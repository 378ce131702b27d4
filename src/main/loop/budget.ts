import type { Budget, Cost } from '../../shared/model/loop'
import { LoopExit } from './ending'

const BASES: Cost['basis'][] = ['reported', 'estimated', 'unknown']

export const noCost = (): Cost => ({ usd: 0, basis: 'reported' })

export function addCost(a: Cost, b: Cost): Cost {
  const basis = BASES.findLast((each) => each === a.basis || each === b.basis) ?? 'unknown'
  return { usd: Math.round((a.usd + b.usd) * 1e6) / 1e6, basis }
}

export const atLimit = (what: string, setting: string): LoopExit =>
  new LoopExit({ outcome: 'limit', reason: `${what} Start the loop again to go on, or raise ${setting}.` })

export const canSpend = ({ cost, maxCost }: Budget): boolean => cost.usd < maxCost

export function requireMoney(budget: Budget): void {
  if (!canSpend(budget)) throw atLimit(`The budget of $${budget.maxCost.toFixed(2)} is spent.`, 'max_cost')
}

export function requireRun(budget: Budget): void {
  requireMoney(budget)
  if (budget.runs >= budget.maxRuns)
    throw atLimit(`The limit of ${budget.maxRuns} on iterations is reached.`, 'max_runs')
}
