import { z } from 'zod'
import { describeIssue } from './issues'

/** A place in a workspace: a path from its root with forward slashes, and a line counted from 1. */
export interface Source {
  file: string
  line: number
}

export type ErrorCode =
  /** Bad usage, or a file that cannot be read as written. */
  | 'input'
  /** The gate does not allow it. */
  | 'refused'
  /** Something else holds the workspace, the device or the run. */
  | 'busy'
  /** A device cannot be found, opened or trusted. */
  | 'device'
  /** A device gave no usable answer. */
  | 'reply'
  /** The ledger is not as it was signed. */
  | 'ledger'
  /** The action was cut short by an ending. */
  | 'stopped'
  | 'internal'

/** One answer to an error that is a question: an option, and a value for it. */
export interface Choice {
  option: string
  value: string
  words: string
}

/** An error as it crosses a process boundary. */
export interface Failure {
  code: ErrorCode
  /** The cause, in the operator's words. */
  message: string
  /** What to do about it. */
  next: string
  source?: Source
  choices?: Choice[]
}

export class BenchError extends Error implements Failure {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly next: string,
    readonly source?: Source,
    readonly choices?: Choice[],
  ) {
    super(message)
  }

  static from({ code, message, next, source, choices }: Failure): BenchError {
    return new BenchError(code, message, next, source, choices)
  }
}

/** For a function that gives its error in place of an answer, as the gate's do. */
export function orThrow<T>(answer: T | BenchError): T {
  if (answer instanceof BenchError) throw answer
  return answer
}

export function toFailure(error: unknown): Failure {
  if (error instanceof BenchError) {
    const { code, message, next, source, choices } = error
    return { code, message, next, ...(source && { source }), ...(choices && { choices }) }
  }
  if (error instanceof z.core.$ZodError) {
    const [issue] = error.issues
    const message = describeIssue(`"${z.core.toDotPath(issue?.path ?? [])}" in the data that Benchgate read`, issue)
    return { code: 'internal', message, next: 'Try again. If it stays, update Benchgate.' }
  }
  const message = error instanceof Error ? error.message : String(error)
  return { code: 'internal', message, next: 'Check the bench, remove the cause and try again.' }
}

/** Gives an input error the place that it came from, unless it already has one. */
export function locate<T>(source: Source, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (error instanceof BenchError && !error.source) throw BenchError.from({ ...toFailure(error), source })
    throw error
  }
}

export function describeFailure({ message, next, source }: Failure): string {
  return `${source ? `${source.file}:${source.line}: ` : ''}${message} ${next}`.trim()
}
