import { z } from 'zod'
import { BenchError } from '../../../../shared/errors'
import type { MergeStrategy } from '../../../../shared/model/pulls'
import { sleep } from '../../../system/time'
import type { ActiveLoop } from '../../active-loop'
import type { ProgramResult } from '../../../system/spawn'
import type { Address } from './address'
import { errorTextOf, runUnconfined } from './unconfined'

const RETRY_AFTER_MS = [1000, 5000, 20_000]

const repositorySchema = z.object({
  full_name: z.string(),
  default_branch: z.string(),
  permissions: z.object({ push: z.boolean() }).optional(),
  allow_squash_merge: z.boolean().optional(),
  allow_merge_commit: z.boolean().optional(),
  allow_rebase_merge: z.boolean().optional(),
})
const ALLOWS = { squash: 'allow_squash_merge', merge: 'allow_merge_commit', rebase: 'allow_rebase_merge' } as const

const listed = z.object({
  number: z.int(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.enum(['open', 'closed']),
})
const pullSchema = listed.extend({
  merged: z.boolean(),
  merge_commit_sha: z.string().nullable(),
  /** Null until GitHub has worked it out. */
  mergeable: z.boolean().nullable(),
  mergeable_state: z.string(),
  head: z.object({ sha: z.string() }),
})
export type PullRequest = z.infer<typeof pullSchema>

/** GitHub's answer was an error, or there was none. */
export class GitHubError extends BenchError {
  constructor(
    readonly status: number | null,
    readonly said: string,
    host: string,
  ) {
    const next =
      status === 401 ? `Run \`gh auth login --hostname ${host}\`.` : 'Remove the cause, and start the loop again.'
    super('input', `${status === 401 ? `${host} refuses gh's login` : `A request to ${host} failed`}: ${said}`, next)
  }
}

/** One repository's REST API. gh makes each request, so the login stays with gh, and its proxy and certificates hold. */
export class GitHub {
  /** Null for a token that has permissions in place of scopes. */
  scopes: string[] | null = null
  private facts: z.infer<typeof repositorySchema> | undefined

  private constructor(
    private readonly loop: ActiveLoop,
    private readonly address: Address,
  ) {}

  static async connect(loop: ActiveLoop, address: Address): Promise<GitHub> {
    const { host, hosted, repository } = address
    const { GH_HOST, GITHUB_API_URL } = loop.sandbox.userEnv
    // gh would send these tokens to any host, so they are used only for a host that the user has named.
    const isNamed = GH_HOST === host || GITHUB_API_URL?.split(/[/:]/).includes(host)
    const env = isNamed ? {} : { GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' }
    if ((await runUnconfined(loop, 'gh', ['auth', 'token', '--hostname', host], { env })).code !== 0) {
      const login = `\`gh auth login --hostname ${host}\``
      if (hosted) throw new BenchError('input', `gh is not logged in to ${host}.`, `Run ${login}.`)
      const next = `If it is GitHub Enterprise, run ${login}. If it is an SSH alias, set GH_REPO. Otherwise use another pattern.`
      throw new BenchError('input', `The remote is at ${host}, which is not GitHub, or gh has no login for it.`, next)
    }
    const github = new GitHub(loop, address)
    const [headers = '', ...body] = (await github.request('', ['--include'])).split(/\r?\n\r?\n/)
    github.facts = repositorySchema.parse(JSON.parse(body.join('\n')))
    github.scopes = /^x-oauth-scopes:(.*)/im.exec(headers)?.[1]?.match(/[\w:]+/g) ?? null
    if (github.facts.permissions?.push === false) {
      throw new BenchError('input', `gh's login may not write to ${repository}.`, 'Ask for access, or work in a fork.')
    }
    return github
  }

  /** GitHub redirects only reads from a renamed repository's old name. */
  private get name(): string {
    return this.facts?.full_name ?? this.address.repository
  }

  get defaultBranch(): string {
    return this.facts?.default_branch ?? 'main'
  }

  get addWorkflowScope(): string {
    return `Run \`gh auth refresh --hostname ${this.address.host} --scopes workflow\`, or let the token write workflows.`
  }

  requireStrategy(strategy: MergeStrategy): void {
    if (this.facts?.[ALLOWS[strategy]] !== false) return
    throw new BenchError(
      'input',
      `${this.name} does not allow the ${strategy} strategy.`,
      'Give another merge_strategy.',
    )
  }

  /** A read is tried again when the network or the server fails. */
  private async request(path: string, options: string[], body?: object, tries = 0): Promise<string> {
    const { loop, address } = this
    const args = ['api', `${address.api}/repos/${this.name}${path}`, ...options, ...(body ? ['--input', '-'] : [])]
    const finished = await runUnconfined(loop, 'gh', args, { input: JSON.stringify(body) })
    if (finished.code === 0) return finished.stdout
    const refusal = this.refusalOf(finished)
    // Newer versions of gh ask for this before they print a log with colours, and older ones do not know it.
    const flag = '--allow-escape-sequences'
    if (refusal.said.includes(flag) && !options.includes(flag)) return this.request(path, [...options, flag], body)
    const waitMs = body || (refusal.status ?? 500) < 500 ? undefined : RETRY_AFTER_MS[tries]
    if (waitMs === undefined || (!this.facts && tries > 0)) throw refusal
    await sleep(waitMs, loop.signal)
    return this.request(path, options, body, tries + 1)
  }

  private refusalOf(finished: ProgramResult): GitHubError {
    const said = errorTextOf(finished).replace(/^gh: /, '')
    return new GitHubError(Number(/HTTP (\d{3})/.exec(said)?.[1]) || null, said, this.address.host)
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return schema.parse(JSON.parse(await this.request(path, [])))
  }

  /** The list under `key`, from every page. */
  async list<T>(path: string, key: string, schema: z.ZodType<T>): Promise<T[]> {
    const text = await this.request(`${path}${path.includes('?') ? '&' : '?'}per_page=100`, [
      '--paginate',
      '--jq',
      `.${key}[]`,
    ])
    return text.split('\n').flatMap((line) => (line.trim() ? [schema.parse(JSON.parse(line))] : []))
  }

  pull(number: number): Promise<PullRequest> {
    return this.get(`/pulls/${number}`, pullSchema)
  }

  /** Gives the branch's open pull request, and opens one only if there is none. */
  async open(head: string, base: string, title: string, body: string): Promise<z.infer<typeof listed>> {
    const query = new URLSearchParams({ state: 'open', head: `${this.name.split('/')[0]}:${head}` })
    const [found] = await this.get(`/pulls?${query}`, z.array(listed))
    return (
      found ?? listed.parse(JSON.parse(await this.request('/pulls', ['--method', 'POST'], { head, base, title, body })))
    )
  }

  /** GitHub merges only if the head is still `sha`. Gives why it did not, and otherwise null. */
  async merge(number: number, sha: string, strategy: MergeStrategy): Promise<GitHubError | null> {
    try {
      await this.request(`/pulls/${number}/merge`, ['--method', 'PUT'], { sha, merge_method: strategy })
      return null
    } catch (error) {
      if (error instanceof GitHubError) return error
      throw error
    }
  }

  /** The answer is a redirect to another host, which gh follows without the login. */
  log(job: number): Promise<string> {
    return this.request(`/actions/jobs/${job}/logs`, [])
  }

  async isProtected(branch: string): Promise<boolean> {
    return (await this.get(`/branches/${encodeURIComponent(branch)}`, z.object({ protected: z.boolean() }))).protected
  }
}
