import { stripVTControlCharacters } from 'node:util'
import { BenchError } from '../../shared/errors'
import { BUILT_IN, type SkippedCodeCheck } from '../../shared/model/code-checks'
import type { CodeCheckResult } from '../../shared/model/loop'
import { maskSecrets } from '../system/secrets'
import type { CodeCheckContext, CodeCheckOutcome } from './built-in/context'
import { checkCoverage } from './built-in/coverage'
import { checkSecrets } from './built-in/secrets'
import { runTests } from './built-in/tests'
import type { CodeCheck, LoopConfig } from './config'
import { builtInOf, commandText } from './code-check-command'
import type { Sandbox } from './sandbox'
import type { LoopStore } from './store'

const KEPT_CHARS = 6000
/** Secrets are looked for before the output is cut to size, so that no key loses the line that shows it to be one. */
const SCANNED_CHARS = 4 * KEPT_CHARS

export interface CodeCheckJob {
  cwd: string
  signal: AbortSignal
  store: LoopStore
  /** By default, all. */
  names?: string[]
  /** Called before each code check runs. */
  begins?(codeCheck: CodeCheck): void
  /** Takes the code checks that had nothing to go on. They have no result. */
  skipped?: SkippedCodeCheck[]
}

async function carryOut(
  codeCheck: CodeCheck,
  context: CodeCheckContext,
  { state }: LoopStore,
): Promise<CodeCheckOutcome> {
  const builtIn = builtInOf(codeCheck)
  if (!builtIn) return { code: await context.run(codeCheck) }
  if (builtIn.kind === 'coverage')
    return checkCoverage(context, builtIn.percent, (percent) => (state.firstCoverage[codeCheck.name] ??= percent))
  return builtIn.kind === 'test' ? runTests(context) : checkSecrets(context)
}

async function runCodeCheck(
  sandbox: Sandbox,
  codeCheck: CodeCheck,
  config: LoopConfig,
  { cwd, signal, store }: CodeCheckJob,
): Promise<CodeCheckResult | SkippedCodeCheck> {
  const startedMs = performance.now()
  const cut = new AbortController()
  const abort = (): void => cut.abort()
  const timer = setTimeout(abort, config.codeCheckMs)
  signal.addEventListener('abort', abort)
  let output = ''
  const keep = (text: string): void => {
    output = (output + text).slice(-SCANNED_CHARS)
  }
  const context: CodeCheckContext = {
    sandbox,
    cwd,
    codeChecks: config.codeChecks,
    say: (line) => keep(`${line}\n`),
    async run({ command, folder }, { env, quiet } = {}) {
      const job = { cwd, folder, env: { CI: 'true', NO_COLOR: '1', ...env }, signal: cut.signal }
      const told = quiet ? undefined : keep
      const { code } = await sandbox
        .run(command, { ...job, stdout: told, stderr: told })
        .catch((error: Error) => (told?.(error.message), { code: null }))
      return code
    },
  }
  const outcome = await carryOut(codeCheck, context, store).catch(
    (error: Error) => (keep(error.message), { code: null }),
  )
  clearTimeout(timer)
  signal.removeEventListener('abort', abort)
  signal.throwIfAborted()
  if (cut.signal.aborted) keep('\nIt ran for longer than gate_time.')
  else if ('skipped' in outcome) return { name: codeCheck.name, command: commandText(codeCheck), why: outcome.skipped }
  // A program that is interrupted may still exit with 0.
  const exitCode = cut.signal.aborted || 'skipped' in outcome ? null : outcome.code
  return {
    name: codeCheck.name,
    command: commandText(codeCheck),
    passed: exitCode === 0,
    exitCode,
    durationMs: Math.round(performance.now() - startedMs),
    output: (await maskSecrets(stripVTControlCharacters(output))).slice(-KEPT_CHARS).trim(),
  }
}

/** The scan for secrets runs whether or not loop.yaml names it. If it does not, the scan is listed only when it fails. */
function unnamedScan(codeChecks: CodeCheck[]): CodeCheck[] {
  if (codeChecks.some((codeCheck) => builtInOf(codeCheck)?.kind === 'secrets')) return []
  const name = codeChecks.some((codeCheck) => codeCheck.name === 'secrets') ? `${BUILT_IN}-secrets` : 'secrets'
  return [{ name, command: [BUILT_IN, 'secrets'] }]
}

/** Runs the code checks in order. One that fails does not keep the rest from running. */
export async function runCodeChecks(
  sandbox: Sandbox,
  config: LoopConfig,
  job: CodeCheckJob,
): Promise<CodeCheckResult[]> {
  const { names, skipped = [], store } = job
  const codeChecks = [...config.codeChecks, ...unnamedScan(config.codeChecks)]
  const unknown = names?.find((name) => !codeChecks.some((codeCheck) => codeCheck.name === name))
  if (unknown !== undefined) {
    const next = `Use one of ${codeChecks.map(({ name }) => name).join(', ')}.`
    throw new BenchError('input', `There is no code check "${unknown}".`, next)
  }
  const results: CodeCheckResult[] = []
  for (const codeCheck of codeChecks.filter(({ name }) => names?.includes(name) ?? true)) {
    job.signal.throwIfAborted()
    const isNamed = config.codeChecks.includes(codeCheck) || names !== undefined
    if (isNamed) job.begins?.(codeCheck)
    const result = await runCodeCheck(sandbox, codeCheck, config, job)
    if (!('why' in result)) {
      if (isNamed || !result.passed) results.push(result)
    } else if (isNamed) skipped.push(result)
  }
  if (job.cwd === sandbox.root) {
    const others = store.state.skippedGates.filter(({ name }) => names && !names.includes(name))
    store.state.skippedGates = [...others, ...skipped]
  }
  return results
}

export const failing = (results: CodeCheckResult[]): CodeCheckResult[] => results.filter(({ passed }) => !passed)

/** The code checks that fail now, and did not before. Those that already failed are not this work's fault. */
export function broken(results: CodeCheckResult[], before: CodeCheckResult[]): CodeCheckResult[] {
  return failing(results).filter(({ name }) => !failing(before).some((codeCheck) => codeCheck.name === name))
}

export const namesOf = (results: CodeCheckResult[]): string => results.map(({ name }) => name).join(', ')
