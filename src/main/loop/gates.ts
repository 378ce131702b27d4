import { stripVTControlCharacters } from 'node:util'
import { BenchError } from '../../shared/errors'
import type { GateResult } from '../../shared/model/loop'
import type { Gate, LoopConfig } from './config'
import type { Sandbox } from './sandbox'

const KEPT_CHARS = 6000

export const commandText = ({ command }: Gate): string => (Array.isArray(command) ? command.join(' ') : command)

export interface GateJob {
  cwd: string
  signal: AbortSignal
  /** By default, all. */
  names?: string[]
  /** Called before each gate runs. */
  begins?(gate: Gate): void
}

async function runGate(sandbox: Sandbox, gate: Gate, limitMs: number, { cwd, signal }: GateJob): Promise<GateResult> {
  const startedMs = performance.now()
  const cut = new AbortController()
  const abort = (): void => cut.abort()
  const timer = setTimeout(abort, limitMs)
  signal.addEventListener('abort', abort)
  let output = ''
  const keep = (text: string): void => {
    output = (output + text).slice(-KEPT_CHARS)
  }
  const job = { cwd, env: { CI: 'true', NO_COLOR: '1' }, signal: cut.signal, stdout: keep, stderr: keep }
  const { code } = await sandbox.run(gate.command, job).catch((error: Error) => (keep(error.message), { code: null }))
  clearTimeout(timer)
  signal.removeEventListener('abort', abort)
  signal.throwIfAborted()
  // A program that is interrupted may still exit with 0.
  const exitCode = cut.signal.aborted ? null : code
  if (cut.signal.aborted) keep('\nIt ran for longer than gate_time.')
  return {
    name: gate.name,
    command: commandText(gate),
    passed: exitCode === 0,
    exitCode,
    durationMs: Math.round(performance.now() - startedMs),
    output: stripVTControlCharacters(output).trim(),
  }
}

/** Runs the gates in order. One that fails does not keep the rest from running. */
export async function runGates(sandbox: Sandbox, { gates, gateMs }: LoopConfig, job: GateJob): Promise<GateResult[]> {
  const unknown = job.names?.find((name) => !gates.some((gate) => gate.name === name))
  if (unknown !== undefined) {
    const next = gates.length ? `Use one of ${gates.map(({ name }) => name).join(', ')}.` : 'loop.yaml names none.'
    throw new BenchError('input', `There is no gate "${unknown}".`, next)
  }
  const results: GateResult[] = []
  for (const gate of gates.filter(({ name }) => job.names?.includes(name) ?? true)) {
    job.signal.throwIfAborted()
    job.begins?.(gate)
    results.push(await runGate(sandbox, gate, gateMs, job))
  }
  return results
}

export const failing = (results: GateResult[]): GateResult[] => results.filter(({ passed }) => !passed)

/** The gates that fail now, and did not before. Those that already failed are not this work's fault. */
export function broken(results: GateResult[], before: GateResult[]): GateResult[] {
  return failing(results).filter(({ name }) => !failing(before).some((gate) => gate.name === name))
}

export const namesOf = (results: GateResult[]): string => results.map(({ name }) => name).join(', ')
