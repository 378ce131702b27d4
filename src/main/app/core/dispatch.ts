import { z } from 'zod'
import { CALLS, type Method, type Params, type Parcel, type Reply, type Results } from '../../../shared/api'
import { toReply } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'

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
    throw new BenchError(
      'input',
      `${z.core.toDotPath(issue?.path ?? []) || 'The call'}: ${issue?.message}.`,
      'Correct it.',
    )
  })
}
