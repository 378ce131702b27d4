import { describeFailure, toFailure } from '../../../shared/errors'
import { judge, type Judgement, type Limit } from '../../../shared/limit'
import { formatQuantity, parseTyped } from '../../../shared/quantity'

/** A reading that the operator is asked to type. */
export interface Wanted {
  label: string
  unit: string
  limit: Limit | null
  warn: Limit | null
}

export type Typed =
  { kind: 'empty' } | { kind: 'unreadable'; why: string } | ({ kind: 'read'; echo: string } & Judgement)

/** How the run will take what has been typed so far. */
export function readTyped(text: string, { unit, limit, warn }: Wanted): Typed {
  if (!text.trim()) return { kind: 'empty' }
  if (limit?.kind === 'text') return { kind: 'read', echo: text.trim(), ...judge(text.trim(), limit, warn) }
  try {
    const quantity = parseTyped(text, unit)
    return { kind: 'read', echo: formatQuantity(quantity), ...judge(quantity, limit, warn) }
  } catch (error) {
    return { kind: 'unreadable', why: describeFailure(toFailure(error)) }
  }
}
