import { isDeepStrictEqual } from 'node:util'

/** Gives a pure function's last result again while its arguments are equal. Neither may be changed afterwards. */
export function rememberLast<Args extends unknown[], Result>(
  work: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { args: Args; result: Result } | null = null
  return (...args) => {
    if (!last || !isDeepStrictEqual(last.args, args)) last = { args, result: work(...args) }
    return last.result
  }
}

/** The same while its arguments are the very same, for those that are too large to compare. */
export function rememberSame<Args extends unknown[], Result>(
  work: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { args: Args; result: Result } | null = null
  return (...args) => {
    if (last?.args.length !== args.length || last.args.some((arg, at) => arg !== args[at]))
      last = { args, result: work(...args) }
    return last.result
  }
}
