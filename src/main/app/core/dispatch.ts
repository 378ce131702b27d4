import { z } from 'zod'
import { CALLS, type Method, type Params, type Parcel, type Reply, type Results } from '../../../shared/api'
import { toReply } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import { describeIssue } from '../../../shared/issues'

/** The fields that a person types, where the screen has another word for them. */
const FIELDS = new Map(
  Object.entries({
    uses: 'The number of uses',
    expiresInMs: 'The time to expiry, in ms,',
    operator: 'The name',
    serial: 'The serial number',
    lot: 'The lot',
    found: 'What you found',
    text: 'What you typed',
    contract: 'The contract',
    report: 'The report',
    note: 'The note',
    'answer.text': 'The reading',
    'answer.reason': 'The reason',
    'answer.note': 'The note',
  }),
)

export type Handlers<M extends Method, Context> = {
  [Each in M]: (
    context: Context,
    params: Params<Each>,
  ) => Results[Each] | Promise<Results[Each] | Parcel<Results[Each]>>
}

/** Checks a call that came from outside the process, and hands it to its handler. */
export function dispatch<M extends Method, Context>(
  handlers: Handlers<M, Context>,
  context: Context,
  method: string,
  params: unknown,
): Promise<Reply> {
  return toReply(() => {
    if (!Object.hasOwn(handlers, method))
      throw new BenchError('input', `There is no call "${method}".`, 'Update Benchgate.')
    const parsed = (CALLS[method as M] as z.ZodType).safeParse(params ?? {})
    if (parsed.success) return handlers[method as M](context, parsed.data as Params<M>)
    const [issue] = parsed.error.issues
    const key = z.core.toDotPath(issue?.path ?? [])
    const name = FIELDS.get(key) ?? (key ? `"${key}"` : 'The request')
    throw new BenchError('input', describeIssue(name, issue), 'Correct it.')
  })
}
