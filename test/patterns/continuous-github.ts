// A stand-in for GitHub Enterprise on loopback: git over HTTPS, and the REST API as docs.github.com/rest gives it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import https from 'node:https'
import path from 'node:path'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { certify } from '../support/certificate'
import { scratch, writeFiles } from '../support/scratch'
import { gitIn } from '../loop/support'

export const TOKEN = 'gho_madeUpForTheTests'
const REPOSITORY = '/api/v3/repos/acme/rail'

async function serveGit(folder: string, request, response, url: URL) {
  const env = {
    ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: folder, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'user' },
    ...{ REQUEST_METHOD: request.method, PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1) },
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  }
  const backend = spawn('git', ['http-backend'], { env })
  request.pipe(backend.stdin.on('error', () => {}))
  const answer = await buffer(backend.stdout)
  const end = answer.indexOf('\r\n\r\n')
  const headers = String(answer.subarray(0, end)).split('\r\n')
  response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(': ')))).end(answer.subarray(end + 4))
}

/** Gives a project a remote, and `env`, in which gh is logged in to it. The one job of its CI is `ci`. */
export async function github(project, options = {}) {
  const folder = scratch()
  const bare = path.join(folder, 'acme', 'rail.git')
  project.git('clone', '--quiet', '--bare', '.', bare)
  const git = gitIn(bare)
  const elsewhere = scratch()
  const clone = gitIn(elsewhere)
  clone('clone', '--quiet', bare, '.')
  const tip = (branch: string) => git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`)

  const hub = {
    git,
    pulls: [],
    requests: [],
    /** Gives the log of a failure. Null stands for a repository with no CI. */
    ci: (read) => (read('answer.txt') === '42' ? null : `expected 42, got ${read('answer.txt')}`),
    /** Whether the job waits for a runner. */
    queued: false,
    /** Whether a commit's job does not exist at the first looks, and is then queued. */
    slow: false,
    statuses: [],
    repository: { allow_squash_merge: true, allow_merge_commit: true, allow_rebase_merge: true },
    protected: false,
    /** Null stands for a fine-grained token, which cannot read a private repository's check runs. */
    scopes: 'gist, read:org, repo, workflow',
    /** What a rule says against each merge. */
    rule: null,
    beforeMerge: () => {},
    /** Somebody else's push. */
    commit(branch: string, files) {
      clone('fetch', '--quiet')
      clone('checkout', '--quiet', '--detach', `origin/${branch}`)
      writeFiles(elsewhere, files)
      clone('add', '--all')
      clone('commit', '--quiet', '--message', 'From elsewhere')
      clone('push', '--quiet', 'origin', `HEAD:${branch}`)
    },
    ...options,
  }

  const jobs = []
  const jobOf = (sha: string) =>
    jobs.find((job) => job.sha === sha) ?? jobs[jobs.push({ sha, looks: hub.slow ? -1 : 3 }) - 1]
  function runsOf(job) {
    if (!hub.ci || job.looks < 2) return []
    const id = jobs.indexOf(job) + 1
    if (hub.queued || job.looks < 3) return [{ id, status: 'queued', conclusion: null }]
    job.failure = hub.ci((file) => git('show', `${job.sha}:${file}`))
    return [{ id, status: 'completed', conclusion: job.failure ? 'failure' : 'success' }]
  }

  function describe(pull) {
    if (pull.state === 'closed') return pull
    pull.head.sha = tip(pull.head.ref)
    try {
      git('merge-tree', '--write-tree', pull.base.ref, pull.head.sha)
      return { ...pull, mergeable: true, mergeable_state: hub.rule ? 'blocked' : 'clean' }
    } catch {
      return { ...pull, mergeable: false, mergeable_state: 'dirty' }
    }
  }

  function merge(pull, { sha, merge_method }) {
    hub.beforeMerge(pull)
    const { state, head, base, mergeable, number, title } = describe(pull)
    if (sha !== head.sha) return [409, { message: 'Head branch was modified. Review and try the merge again.' }]
    if (state === 'closed' || !mergeable) return [405, { message: 'Pull Request is not mergeable' }]
    if (hub.rule) return [405, { message: hub.rule }]
    clone('fetch', '--quiet')
    clone('checkout', '--quiet', '--detach', merge_method === 'rebase' ? sha : `origin/${base.ref}`)
    if (merge_method === 'rebase') clone('rebase', '--quiet', '--force-rebase', '--ignore-date', `origin/${base.ref}`)
    else {
      clone('merge', '--quiet', '--no-ff', '--message', `${title} (#${number})`, sha)
      if (merge_method === 'squash') {
        clone('reset', '--soft', 'HEAD^')
        clone('commit', '--quiet', '--message', `${title} (#${number})`)
      }
    }
    clone('push', '--quiet', 'origin', `HEAD:${base.ref}`)
    Object.assign(pull, { state: 'closed', merged: true, merge_commit_sha: tip(base.ref), merge_method })
    return [200, { sha: pull.merge_commit_sha, merged: true, message: 'Pull Request successfully merged' }]
  }

  const openFrom = (branch: string) => hub.pulls.filter(({ state, head }) => state === 'open' && head.ref === branch)
  const page = (key: string, items) => [200, { total_count: items.length, [key]: items }]
  const routes = {
    'GET ': () => [
      200,
      { full_name: 'acme/rail', default_branch: 'main', permissions: { push: true }, ...hub.repository },
      hub.scopes === null ? {} : { 'X-OAuth-Scopes': hub.scopes },
    ],
    'GET /branches/main': () => [200, { name: 'main', protected: hub.protected }],
    'GET /pulls': (_, query) => [200, openFrom(query.get('head').replace('acme:', ''))],
    'POST /pulls': (_, { head, base, title, body }) => {
      if (!tip(head) || openFrom(head).length) return [422, { message: 'Validation Failed' }]
      const number = hub.pulls.length + 1
      hub.pulls.push({
        ...{ number, title, body, state: 'open', html_url: `${origin}/acme/rail/pull/${number}`, merged: false },
        ...{ head: { ref: head, sha: tip(head) }, base: { ref: base } },
        ...{ merge_commit_sha: null, mergeable: null, mergeable_state: 'unknown' },
      })
      return [201, hub.pulls.at(-1)]
    },
    'GET /pulls/(\\d+)': (number) => [200, describe(hub.pulls[number - 1])],
    'PUT /pulls/(\\d+)/merge': (number, body) => merge(hub.pulls[number - 1], body),
    'GET /actions/runs': (_, query) => {
      const job = jobOf(query.get('head_sha'))
      job.looks++
      return page(
        'workflow_runs',
        runsOf(job).map((run) => ({ ...run, name: 'CI', workflow_id: 1, event: 'pull_request' })),
      )
    },
    'GET /commits/(\\w+)/check-runs': (sha) => {
      if (hub.scopes === null) return [403, { message: 'Resource not accessible by personal access token' }]
      const check = {
        name: 'build',
        app: { slug: 'github-actions' },
        output: { title: null, summary: null, text: null },
      }
      return page(
        'check_runs',
        runsOf(jobOf(sha)).map((run) => ({ ...run, ...check })),
      )
    },
    'GET /commits/\\w+/status': () => [200, { state: hub.statuses[0]?.state ?? 'pending', statuses: hub.statuses }],
    'GET /actions/jobs/(\\d+)/logs': (id) => [302, null, { Location: `https://localhost:${port}/blob/${id}` }],
  }

  async function answer(request, response) {
    const url = new URL(request.url, origin)
    const { authorization = '' } = request.headers
    const reply = (status, body, headers = {}) =>
      response.writeHead(status, { 'Content-Type': 'application/json', ...headers }).end(JSON.stringify(body))
    hub.requests.push(`${request.method} ${url.pathname.replace(REPOSITORY, '')}`)
    if (url.pathname.startsWith('/blob/')) {
      if (authorization) return reply(400, { message: 'The login followed a redirect' })
      const log = [
        `\x1b[31m${jobs[Number(url.pathname.slice(6)) - 1].failure}\x1b[0m`,
        '##[error]Exit code 1.',
        'Post job cleanup.',
      ]
      return response
        .writeHead(200, { 'Content-Type': 'text/plain' })
        .end(log.map((line) => `2025-01-01T00:00:00.0000000Z ${line}\n`).join(''))
    }
    const [scheme, secret = ''] = authorization.split(' ')
    if ((scheme === 'Basic' ? atob(secret).split(':')[1] : secret) !== TOKEN) {
      return reply(401, { message: 'Bad credentials' }, { 'WWW-Authenticate': 'Basic realm="GitHub"' })
    }
    if (!url.pathname.startsWith(REPOSITORY)) return serveGit(folder, request, response, url)
    const [asked, body] = [hub.requests.at(-1), String(await buffer(request))]
    for (const [pattern, route] of Object.entries(routes)) {
      const found = new RegExp(`^${pattern}$`).exec(asked)
      if (found) return reply(...route(found[1], body ? JSON.parse(body) : url.searchParams))
    }
    reply(404, { message: 'Not Found' })
  }

  const { file, key, cert } = certify('IP:127.0.0.1,DNS:localhost')
  const server = https.createServer({ key, cert }, answer)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const { port } = server.address()
  const origin = `https://127.0.0.1:${port}`
  project.git('remote', 'add', 'origin', `${origin}/acme/rail.git`)

  const login = (token: string) => {
    const entry = `  user: user\n  oauth_token: ${token}\n  users: { user: { oauth_token: ${token} } }\n`
    const hosts = ['127.0.0.1', `127.0.0.1:${port}`].map((host) => `"${host}":\n${entry}`).join('')
    const HOME = scratch({ '.config/gh/hosts.yml': hosts, '.config/gh/config.yml': 'version: "1"\n' })
    return { PATH: process.env.PATH, HOME, SSL_CERT_FILE: file, GIT_SSL_CAINFO: file }
  }
  return Object.assign(hub, { login, env: login(TOKEN) })
}
