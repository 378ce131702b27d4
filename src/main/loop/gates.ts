import { stripVTControlCharacters } from 'node:util'
import { BenchError } from '../../shared/errors'
import { BUILT_IN, type SkippedGate } from '../../shared/model/gates'
import type { GateResult } from '../../shared/model/loop'
import { maskSecrets } from '../system/secrets'
import type { GateContext, GateOutcome } from './built-in/context'
import { coverageGate } from './built-in/coverage'
import { secretsGate } from './built-in/secrets'
import { testGate } from './built-in/tests'
import type { Gate, LoopConfig } from './config'
import { builtInOf, commandText } from './gate-command'
import type { Sandbox } from './sandbox'
import type { LoopStore } from './store'

const KEPT_CHARS = 6000
/** Secrets are looked for before the output is cut to size, so that no key loses the line that shows it to be one. */
const SCANNED_CHARS = 4 * KEPT_CHARS

export interface GateJob {
  cwd: string
  signal: AbortSignal
  store: LoopStore
  /** By default, all. */
  names?: string[]
  /** Called before each gate runs. */
  begins?(gate: Gate): void
  /** Takes the gates that had nothing to go on. They have no result. */
  skipped?: SkippedGate[]
}

async function carryOut(gate: Gate, context: GateContext, { state }: LoopStore): Promise<GateOutcome> {
  const builtIn = builtInOf(gate)
  if (!builtIn) return { code: await context.run(gate) }
  if (builtIn.kind === 'coverage')
    return coverageGate(context, builtIn.percent, (percent) => (state.firstCoverage[gate.name] ??= percent))
  return builtIn.kind === 'test' ? testGate(context) : secretsGate(context)
}

async function runGate(
  sandbox: Sandbox,
  gate: Gate,
  config: LoopConfig,
  { cwd, signal, store }: GateJob,
): Promise<GateResult | SkippedGate> {
  const startedMs = performance.now()
  const cut = new AbortController()
  const abort = (): void => cut.abort()
  const timer = setTimeout(abort, config.gateMs)
  signal.addEventListener('abort', abort)
  let output = ''
  const keep = (text: string): void => {
    output = (output + text).slice(-SCANNED_CHARS)
  }
  const context: GateContext = {
    sandbox,
    cwd,
    gates: config.gates,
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
  const outcome = await carryOut(gate, context, store).catch((error: Error) => (keep(error.message), { code: null }))
  clearTimeout(timer)
  signal.removeEventListener('abort', abort)
  signal.throwIfAborted()
  if (cut.signal.aborted) keep('\nIt ran for longer than gate_time.')
  else if ('skipped' in outcome) return { name: gate.name, command: commandText(gate), why: outcome.skipped }
  // A program that is interrupted may still exit with 0.
  const exitCode = cut.signal.aborted || 'skipped' in outcome ? null : outcome.code
  return {
    name: gate.name,
    command: commandText(gate),
    passed: exitCode === 0,
    exitCode,
    durationMs: Math.round(performance.now() - startedMs),
    output: (await maskSecrets(stripVTControlCharacters(output))).slice(-KEPT_CHARS).trim(),
  }
}

/** The scan for secrets runs whether or not loop.yaml names it. If it does not, the scan is listed only when it fails. */
function unnamedScan(gates: Gate[]): Gate[] {
  if (gates.some((gate) => builtInOf(gate)?.kind === 'secrets')) return []
  const name = gates.some((gate) => gate.name === 'secrets') ? `${BUILT_IN}-secrets` : 'secrets'
  return [{ name, command: [BUILT_IN, 'secrets'] }]
}

/** Runs the gates in order. One that fails does not keep the rest from running. */
export async function runGates(sandbox: Sandbox, config: LoopConfig, job: GateJob): Promise<GateResult[]> {
  const { names, skipped = [], store } = job
  const gates = [...config.gates, ...unnamedScan(config.gates)]
  const unknown = names?.find((name) => !gates.some((gate) => gate.name === name))
  if (unknown !== undefined) {
    const next = `Use one of ${gates.map(({ name }) => name).join(', ')}.`
    throw new BenchError('input', `There is no gate "${unknown}".`, next)
  }
  const results: GateResult[] = []
  for (const gate of gates.filter(({ name }) => names?.includes(name) ?? true)) {
    job.signal.throwIfAborted()
    const isNamed = config.gates.includes(gate) || names !== undefined
    if (isNamed) job.begins?.(gate)
    const result = await runGate(sandbox, gate, config, job)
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

export const failing = (results: GateResult[]): GateResult[] => results.filter(({ passed }) => !passed)

/** The gates that fail now, and did not before. Those that already failed are not this work's fault. */
export function broken(results: GateResult[], before: GateResult[]): GateResult[] {
  return failing(results).filter(({ name }) => !failing(before).some((gate) => gate.name === name))
}

export const namesOf = (results: GateResult[]): string => results.map(({ name }) => name).join(', ')
