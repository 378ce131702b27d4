import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { Check } from '../../../../shared/model/pulls'
import { quoted } from '../../../workspace/editing/rich'
import { type GitHub, GitHubError } from './github'

const LOG_CHARS = 8000
const LOGS_READ = 5

/** All other conclusions, such as `cancelled`, `stale` and `action_required`, say nothing of the code. */
const STATES: Record<string, Check['state']> = {
  success: 'passed',
  neutral: 'skipped',
  skipped: 'skipped',
  pending: 'pending',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
}

const words = z.string().nullish()
const run = z.object({ id: z.int(), name: words, status: words, conclusion: words })
const checkRun = run.extend({
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words }),
})
const workflowRun = run.extend({ workflow_id: z.int(), event: z.string() })
const status = z.object({ context: z.string(), state: z.string(), description: words, target_url: words })

export interface CheckResult extends Check {
  /** A job of GitHub Actions has the id of its check run, and a log. */
  job?: number
  said?: string
}

export interface CheckSummary {
  findings: CheckResult[]
  /** Whether GitHub Actions has started anything for the commit. */
  started: boolean
}

const stateOf = ({ status, conclusion }: z.infer<typeof run>): Check['state'] =>
  status === 'completed' ? (STATES[conclusion ?? ''] ?? 'aborted') : 'pending'
const lines = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join('\n')

/**
 * Reads check runs and commit statuses. The combined status is not used: with no statuses it stays `pending` for ever.
 */
export async function readChecks(github: GitHub, sha: string): Promise<CheckSummary> {
  const [workflows, checks, statuses] = [
    // Workflows are read first, so that the next answer has all the jobs of any workflow that was complete.
    await github.list(`/actions/runs?head_sha=${sha}`, 'workflow_runs', workflowRun).catch((error: unknown) => {
      if (error instanceof GitHubError && error.status === 404) return []
      throw error
    }),
    await github.list(`/commits/${sha}/check-runs`, 'check_runs', checkRun),
    await github.list(`/commits/${sha}/status`, 'statuses', status),
  ]
  const findings = [
    ...checks.map(({ app, output, ...check }): CheckResult => ({
      name: check.name ?? 'check',
      state: stateOf(check),
      said: lines(output.title, output.summary, output.text),
      job: app?.slug === 'github-actions' ? check.id : undefined,
    })),
    ...statuses.map(({ context, state, description, target_url }): CheckResult => ({
      name: context,
      state: STATES[state] ?? 'aborted',
      said: lines(description, target_url),
    })),
  ]
  // A job that needs another has no check run until it starts, and a workflow that cannot start never has one.
  const latest = new Map(workflows.toSorted((a, b) => a.id - b.id).map((each) => [each.workflow_id + each.event, each]))
  const unseen = [...latest.values()]
    .map((each): CheckResult => ({
      name: each.name ?? 'workflow',
      state: stateOf(each),
      said: `It ended as ${each.conclusion}.`,
    }))
    .filter(({ state }) => state !== 'passed' && state !== 'skipped' && !findings.some((each) => each.state === state))
  return { findings: [...findings, ...unseen], started: workflows.length > 0 }
}

/** The part of a job's log that leads up to its last error. What follows is the runner's clean-up. */
function failingPart(log: string): string {
  const text = stripVTControlCharacters(log)
    .replace(/^\uFEFF?\d{4}-\S+Z /gm, '')
    .replaceAll('\r\n', '\n')
  const error = text.lastIndexOf('##[error]')
  const end = error < 0 ? -1 : text.indexOf('\n', error)
  return (end < 0 ? text : text.slice(0, end)).slice(-LOG_CHARS)
}

/** What the failed checks said, for the agent that is to repair them. */
export async function logsOf(github: GitHub, failed: CheckResult[]): Promise<string[]> {
  const told: string[] = []
  for (const { name, job, said } of failed.slice(0, LOGS_READ)) {
    const log = job
      ? await github.log(job).then(failingPart, (error: Error) => `Its log could not be read: ${error.message}`)
      : ''
    told.push(quoted(lines(`${name} failed.`, said?.slice(0, LOG_CHARS), log)))
  }
  return told
}
