/** A repository at GitHub, or at a server that may be GitHub's. */
export interface Address {
  host: string
  /** `owner/name`. */
  repository: string
  api: string
  /** Whether the host is GitHub's own. */
  hosted: boolean
}

/** Null for a remote that has no host, owner and name. GH_REPO names the repository where the remote's URL cannot. */
export function addressOf(remote: string, { GH_REPO, GH_HOST, GITHUB_API_URL }: NodeJS.ProcessEnv): Address | null {
  const named = GH_REPO?.split('/').length === 2 ? `${GH_HOST || 'github.com'}/${GH_REPO}` : GH_REPO
  const text = named?.includes(':/')
    ? named
    : named
      ? `https://${named}`
      : remote.replace(/^([^/\\:]{2,}):(?!\/\/)\/?/, 'ssh://$1/')
  if (!URL.canParse(text)) return null
  const url = new URL(text)
  const repository = /^\/([\w.-]+\/[\w.-]+?)(\.git)?\/?$/.exec(url.pathname)?.[1]
  if (!repository || !url.hostname) return null
  const host = url.hostname.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, '')
  const hosted = host === 'github.com' || host.endsWith('.ghe.com')
  const api = hosted ? `https://api.${host}` : `https://${url.protocol === 'https:' ? url.host : host}/api/v3`
  return { host, repository, hosted, api: (GITHUB_API_URL || api).replace(/\/+$/, '') }
}
