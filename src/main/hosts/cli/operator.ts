import { BenchError } from '../../../shared/errors'
import { isTroubled } from '../../gate/safety'
import { type Context, describeBench, EXIT, type ExitCode, loginName } from './context'
import { indent } from './terminal'

type BenchReport = Parameters<typeof describeBench>[0]

function reportBench({ terminal }: Context, bench: BenchReport, facts: object = {}, lines: string[] = []): ExitCode {
  terminal.result({ ...facts, bench: bench.state, devices: bench.devices, places: bench.places ?? [] }, [
    ...lines,
    ...describeBench(bench),
  ])
  return isTroubled(bench.state) ? EXIT.notPassed : EXIT.good
}

/** An older readback must not pass for one that this command has made. */
function unsentNote({ devices }: BenchReport, asked: string): string[] {
  return devices.flatMap(({ name, state, since }) =>
    state === 'SAFE' && since !== null && since < asked
      ? `Nothing was sent to ${name}, which Benchgate has not driven since ${since}. It does not know of what was switched on by hand.`
      : [],
  )
}

export async function stop(context: Context, { place }: { place?: string } = {}): Promise<ExitCode> {
  const asked = new Date().toISOString()
  const bench = await (place ? context.call('halt', 'places.stop', { place }) : context.call('halt', 'bench.stop', {}))
  return reportBench(context, bench, {}, unsentNote(bench, asked))
}

export async function revoke(context: Context, options: { operator?: string; reason?: string }): Promise<ExitCode> {
  const { operator = loginName(), reason } = options
  const asked = new Date().toISOString()
  const { revoked, bench } = await context.call('halt', 'gate.revoke', { operator, reason })
  return reportBench(context, bench, { revoked }, [
    revoked ? `Revoked approval ${revoked}.` : 'No approval stood.',
    ...unsentNote(bench, asked),
  ])
}

export async function reconcile(context: Context, options: { operator?: string; found?: string }): Promise<ExitCode> {
  const { terminal } = context
  const { project, bench } = await context.call('read', 'workspace.state', {})
  const inFlight = bench.interruption?.inFlight ?? [project.continuity.inFlight?.value ?? []].flat()
  if (!bench.interruption && inFlight.length === 0 && !isTroubled(bench.state)) {
    return reportBench(context, bench, { reconciled: false }, ['There is nothing to reconcile.'])
  }
  terminal.say(
    ...describeBench(bench),
    ...(inFlight.length ? ['In flight:', ...inFlight.map((line) => indent(line, '  '))] : []),
    ...(bench.interruption?.guardian ?? []),
  )
  terminal.requireOperator('Reconciling')
  const found = options.found ?? (await terminal.ask('Look at the bench. What do you find? '))
  if (!found) throw new BenchError('input', 'Nothing was recorded.', 'Run it again, and say what you find.')
  const safe = await terminal.confirm('Is the bench safe now?')
  const after = await context.call('brief', 'bench.reconcile', {
    operator: options.operator ?? loginName(),
    found,
    safe,
  })
  return reportBench(context, after, { reconciled: true }, ['Recorded.'])
}
