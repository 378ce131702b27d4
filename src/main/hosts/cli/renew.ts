import { BenchError } from '../../../shared/errors'
import { diffLines } from '../../../shared/model/code-checks'
import { describeGatedTerms, type Diff, type ApprovalView } from '../../../shared/model/gate'
import { describeAlarm } from './approve'
import { type Context, EXIT, type ExitCode } from './context'
import { tellWeakened } from './weakened'

const FILES_SHOWN = 20
const LINES_SHOWN = 200

const describeDiff = (diff: Diff): string[] => [
  '',
  diff.path,
  ...diffLines(diff, LINES_SHOWN).map((line) => `  ${line}`),
]

function describeTerms({
  devices,
  classes,
  limits,
  sections,
  leases,
  gated,
  agents,
  standing,
}: ApprovalView): string[] {
  const extras = { leases, 'gated commands': gated, agents, 'changes of code': standing }
  const allowed = [...classes, ...Object.entries(extras).flatMap(([name, isOn]) => (isOn ? name : []))]
  return [
    `Allowed on ${devices.join(', ') || 'no device'}: ${allowed.join(', ')}`,
    ...Object.entries(limits).flatMap(([device, each]) =>
      Object.entries(each).map(([name, text]) => `  ${device}.${name}: ${text}`),
    ),
    ...(sections ? [`Only these sections: ${sections.join(', ')}`] : []),
  ]
}

/** Shows what has changed since the last approval, and gives that again. */
export async function renew(context: Context, { operator }: { operator: string }): Promise<ExitCode> {
  const { terminal } = context
  const review = await context.call('read', 'gate.review', {})
  const { candidate, changes, renewal } = review
  if (!renewal) {
    const message = 'There is no approval of these devices, on these connections and within these limits, to renew.'
    throw new BenchError('refused', message, 'Approve without --renew.')
  }
  terminal.requireOperator('Approving')
  terminal.say(...describeAlarm(review), `Candidate ${candidate}`)
  // bench.yaml, the profiles and the steps come first, since they say what is sent.
  const isPart = (path: string): number => Number(/\.ya?ml$|^\(/.test(path))
  const paths = changes.map(({ path }) => path).sort((a, b) => isPart(b) - isPart(a))
  for (const path of paths.slice(0, FILES_SHOWN))
    terminal.say(...describeDiff(await context.call('read', 'gate.diff', { path })))
  if (paths.length > FILES_SHOWN) terminal.say('', `Also changed: ${paths.slice(FILES_SHOWN).join(', ')}`)
  const cautions = [
    ...review.devices.flatMap((device) => device.cautions.map((text) => `${device.name}: ${text}`)),
    ...review.cautions,
    ...(renewal.gated ? describeGatedTerms(review, renewal.standing).open : []),
  ]
  terminal.say(
    '',
    ...tellWeakened(review.weakened),
    ...describeTerms(renewal),
    ...cautions.map((caution) => `! ${caution}`),
  )
  if (!(await terminal.confirm(`Renew the approval, as ${operator}?`))) {
    terminal.result({ approved: false }, ['Not approved.'])
    return EXIT.notPassed
  }
  const approval = await context.call('brief', 'gate.renew', { candidate, operator })
  terminal.result({ approved: true, grant: approval }, [`Approved as ${approval.id}.`])
  return EXIT.good
}
