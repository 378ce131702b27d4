import { call } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import type { Verification } from '../../../shared/model/gate'
import { describeMissing } from '../../../shared/model/history'
import { type Context, EXIT, type ExitCode, loginName } from './context'

/** Each problem, with its next step after the last of those that share it. */
export function problemLines(problems: Verification['problems']): string[] {
  return problems.flatMap(({ file, line, message, next }, at) => [
    `${file}:${line}: ${message}`,
    ...(problems[at + 1]?.next === next ? [] : [`  ${next}`]),
  ])
}

export async function merge(context: Context, { operator = loginName() }: { operator?: string }): Promise<ExitCode> {
  if (process.env.BENCHGATE_LOOP)
    throw new BenchError('refused', "Merging histories is the operator's, not an agent's.", 'Ask for it.')
  const [merged, { ok: verified, problems }] = await context.attached(
    // A search of git's history may be long, and Stop would wait for a `brief` owner to finish.
    'run',
    async (workspace) =>
      [await call(workspace, 'history.merge', { operator }), await call(workspace, 'ledger.verify', {})] as const,
  )
  const { changed, keys, renumbered, restored, settled, conflicts } = merged
  const ok = verified && conflicts.length === 0
  const done = changed ? 'Merged and verified. Add and commit the result with git.' : 'There was nothing to merge.'
  context.terminal.result({ ok, ...merged, verified, problems }, [
    ...keys.map(
      (key) => `The results signed by ${key} now count. Compare that key with the one in its bench's Ledger view.`,
    ),
    ...renumbered.map(({ from, to }) => `One of the records named ${from} is now ${to}.`),
    ...restored.map((name) => `Brought back ${name}.`),
    ...settled.map((file) => `Settled ${file}.`),
    ...conflicts.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    ...problemLines(problems),
    ok ? done : `What is named above is left for you. The evidence is ${verified ? '' : 'NOT '}verified.`,
  ])
  return ok ? EXIT.good : EXIT.notPassed
}

export interface RemovalOptions {
  operator: string
  reason: string
  record?: string[]
}

export async function signRemoval(context: Context, { operator, reason, record }: RemovalOptions): Promise<ExitCode> {
  const { terminal } = context
  const all = (await context.call('read', 'ledger.verify', {})).missing
  const wanted = record?.map((id) => id.toUpperCase())
  const unknown = wanted?.find((id) => !all.some((each) => each.id === id))
  if (unknown) {
    const next = 'Delete its files or the record first. `benchgate verify` lists what is missing.'
    throw new BenchError('input', `Nothing of ${unknown} is missing.`, next)
  }
  const missing = all.filter(({ id }) => wanted?.includes(id) ?? true)
  if (missing.length === 0) {
    terminal.result({ removed: [], record: null }, ['No signed evidence is missing.'])
    return EXIT.good
  }
  terminal.requireOperator('Signing for a removal')
  terminal.say(...missing.flatMap((each) => [describeMissing(each), ...each.files.map((file) => `  ${file}`)]))
  if (!(await terminal.confirm(`Sign that these were removed on purpose, as ${operator}?`))) {
    terminal.result({ removed: [], record: null }, ['Nothing was signed.'])
    return EXIT.notPassed
  }
  const result = await context.call('brief', 'history.remove', { operator, reason, missing })
  terminal.result(result, [`Signed, and recorded as ${result.record}.`])
  return EXIT.good
}
