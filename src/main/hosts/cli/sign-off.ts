import { BenchError } from '../../../shared/errors'
import type { Finding, SignOffPreview } from '../../../shared/model/project'
import { type Context, EXIT, type ExitCode } from './context'
import { indent } from './terminal'
import { tellWeakened } from './weakened'

async function askReasons(
  { terminal }: Context,
  findings: Finding[],
  forAll?: string,
): Promise<{ finding: string; reason: string }[]> {
  const reasons = []
  for (const { id, text, evidence, setAside } of findings) {
    terminal.say(`! ${text} ${evidence.join(', ')}`.trim())
    if (setAside) {
      terminal.say(`  Set aside by ${setAside.operator}: ${setAside.reason}`)
      continue
    }
    const reason = forAll?.trim() || (await terminal.ask('  To set this aside, type your reason. Ctrl+C cancels. '))
    if (!reason) return []
    reasons.push({ finding: id, reason })
  }
  return reasons
}

function describe(
  { rows, limitations, weakened, cautions, calibration, report, request }: SignOffPreview,
  claimed: string[],
): string[] {
  return [
    `${report.file}, as it will stand:`,
    indent(report.text.trimEnd(), '  | '),
    '',
    ...rows.flatMap(({ id, basis, criterion, readings }) => [
      `  ${id}  PASS (${basis})  ${criterion}`,
      ...readings.map((reading) => `      ${reading}`),
    ]),
    ...limitations.map((text) => `  ${text}`),
    ...tellWeakened(weakened),
    ...[...cautions, ...calibration].map((text) => `! ${text}`),
    ...(claimed.length
      ? [`! No run backs ${claimed.join(', ')}. Signing off accepts the Markdown's word for it.`]
      : []),
    ...(report.olderThanRun ? ['! The report is older than the run. Read it for what is no longer true.'] : []),
    ...(request ? ["Signing off closes the project's request to you. The record keeps its words."] : []),
  ]
}

export async function signOff(
  context: Context,
  options: { operator: string; reason?: string; gates?: boolean },
): Promise<ExitCode> {
  const { terminal } = context
  const { operator } = options
  if (options.gates) await context.call('brief', 'loop.gates', {})
  const { project, gate } = await context.call('read', 'workspace.state', {})
  const { obstacles, claimed, findings, failingGates: failingCodeChecks } = project.signOff
  const { candidate } = gate
  if (obstacles.length || !candidate) {
    const next = failingCodeChecks.length ? 'Fix it, then sign off with --gates.' : 'Settle that, then sign off.'
    throw new BenchError('refused', obstacles.join(' '), next)
  }
  terminal.requireOperator('Signing off')
  terminal.say(`Candidate ${candidate}`)
  const setAside = await askReasons(context, findings, options.reason)
  const terms = { candidate, operator, setAside }
  let signed = setAside.length === findings.filter((finding) => !finding.setAside).length
  if (signed) {
    terminal.say(...describe(await context.call('read', 'project.previewSignOff', terms), claimed))
    const despite = findings.length ? `, with ${findings.length} set aside` : ''
    signed = await terminal.confirm(`Sign off${despite}, as ${operator}?`)
  }
  if (signed) await context.call('brief', 'project.signOff', { ...terms, accept: claimed })
  terminal.result({ signed }, [signed ? 'VALIDATED.' : 'Not signed off.'])
  return signed ? EXIT.good : EXIT.notPassed
}
