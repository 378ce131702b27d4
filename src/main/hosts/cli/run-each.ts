// `benchgate run --each`: one unit after another.
import { call } from '../../../shared/call'
import { BenchError, describeFailure, toFailure } from '../../../shared/errors'
import type { Run, Verdict } from '../../../shared/model/run'
import { unitResultOf } from '../../../shared/model/unit-result'
import { cleanScan, describeEarlyScan, Scans } from '../../../shared/scan'
import { notLive } from '../../gate/approval'
import { variantRefusal } from '../../gate/unit'
import type { Attachment } from '../attach'
import { type Context, EXIT, type ExitCode } from './context'
import { describeYield } from './lot'
import { exitOf, leaveAtEnd, runOnce, type RunOptions } from './run'
import { runJson, runLines } from './run-report'

const QUIT = /^(?:q|quit)$/i

/** What would refuse every unit is said before the first is asked for. Gives whether the board has its number. */
async function requireReady(workspace: Attachment, { procedure, variant, rehearse }: RunOptions): Promise<boolean> {
  if (procedure !== 'validation')
    throw new BenchError('input', 'Only a validation is run for each unit.', 'Leave out --each.')
  const { project, gate } = await call(workspace, 'workspace.state', {})
  if (gate.failure) throw BenchError.from(gate.failure)
  const status = gate.grant?.status ?? 'none'
  const refusal = variantRefusal(project.variants, variant) ?? (status === 'live' || rehearse ? null : notLive(status))
  if (refusal) throw refusal
  return project.readsSerial
}

/** The unit's verdict may be worse than its run's, which may have judged nothing or left steps out. */
async function resultOf(workspace: Attachment, run: Run): Promise<{ verdict: Verdict | null; lines: string[] }> {
  const { lot, simulated, serial, rehearsal } = run
  const counted =
    lot && !rehearsal && run.evidence.length ? await call(workspace, 'lots.read', { lot, simulated, units: 1 }) : null
  const [unit] = counted?.units ?? []
  const retest = unit?.serial === serial && unit.runs > 1 ? `, at its run ${unit.runs}` : ''
  const own = unitResultOf(run)
  const { verdict, cause } =
    unit?.serial === serial && run.verdict === 'PASS' ? unit : { verdict: own.verdict, cause: own.doubt }
  const remarks = `${cause ? ` (${cause})` : own.marginal ? ' (marginal)' : ''}${simulated ? ' in simulation' : ''}`
  const lines = [
    ...runLines(run),
    '',
    `===== ${serial ?? 'No serial number'}: ${verdict}${remarks}${retest} =====`,
    ...(counted ? [describeYield(counted)] : []),
    '',
  ]
  return { verdict, lines }
}

/** A line of input starts a unit. With `--json`, each unit's result is one line. */
export function runEach(context: Context, options: RunOptions): Promise<ExitCode> {
  const { terminal } = context
  return context.attached('run', async (workspace) => {
    const readsSerial = await requireReady(workspace, options)
    const ending = leaveAtEnd(workspace)
    const scans = new Scans()
    const question = `Serial number${readsSerial ? ', or Enter to read it from the board' : ''} (q ends): `
    let exit: ExitCode = EXIT.good
    for (;;) {
      const line = await terminal.ask(question, ending)
      if (line === null || QUIT.test(line)) return exit
      const scan = scans.take(line, readsSerial, Date.now())
      if (scan.kind === 'ignored') {
        if (scan.why) terminal.say(scan.why)
        // A handler waits for an answer to each line.
        if (terminal.json)
          terminal.line({ ignored: scan.why || 'An empty line so soon is taken for a second line end.' })
        continue
      }
      try {
        const run = await runOnce(workspace, terminal, { ...options, serial: scan.serial }, ending)
        const { verdict, lines } = await resultOf(workspace, run)
        if (terminal.json) terminal.line({ ...runJson(run), unitVerdict: verdict })
        else terminal.say(...lines)
        if (exitOf(run) !== EXIT.good || verdict !== 'PASS') exit = EXIT.notPassed
        if (run.ending?.cause === 'refused') scans.forget()
      } catch (error) {
        // A mistyped number ends nothing. An approval that has lapsed does.
        if (!(error instanceof BenchError) || error.code !== 'input') throw error
        terminal.say(describeFailure(toFailure(error)))
        if (terminal.json) terminal.line({ error: toFailure(error) })
        scans.forget()
        exit = EXIT.notPassed
      }
      const early = terminal.takeUnasked()
      for (const text of early.filter((each) => !QUIT.test(each.trim()))) {
        const why = describeEarlyScan(text, scan.serial ?? null)
        if (why) terminal.say(why)
        if (why && cleanScan(text) !== scan.serial) exit = EXIT.notPassed
      }
      if (early.some((each) => QUIT.test(each.trim()))) return exit
    }
  })
}
