import type { Failure } from '../../../shared/errors'
import type { Context } from './context'

export interface Finding {
  /** Benchgate works in spite of a warning, without what it names. */
  status: 'ok' | 'warning' | 'failed'
  detail: string
  fix: string | null
}

/** A check that does not apply to this system finds nothing. What it throws is a failure. */
export type Check = (context: Context) => Promise<Finding | Finding[]>

export const good = (detail: string): Finding => ({ status: 'ok', detail, fix: null })

export const warning = (detail: string, fix: string): Finding => ({ status: 'warning', detail, fix })

export function failed({ message, next, source }: Pick<Failure, 'message' | 'next' | 'source'>): Finding {
  return { status: 'failed', detail: source ? `${source.file}:${source.line}: ${message}` : message, fix: next }
}
