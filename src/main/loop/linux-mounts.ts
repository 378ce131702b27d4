import { lstat, readdir, readlink, realpath, stat } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { MIRROR_FOLDER } from '../ledger/mirror'
import { boundSockets, type Mount } from '../system/linux-sandbox'

/** These hold other programs' sockets, the desktop's and Docker's among them, so each sandbox gets empty ones. */
const PRIVATE = ['/tmp', '/var/tmp', '/run']
/** What a name lookup, and NixOS, need of /run. */
const SYSTEM = ['/run/systemd/resolve', '/run/resolvconf', '/run/NetworkManager', '/run/current-system']

/** In the home folder. Toolchains write to these. */
const CACHES = [
  ...['.cache', '.npm', '.yarn/berry', '.local/share/pnpm/store', '.cargo/registry', '.cargo/git', 'go/pkg'],
  ...['.gradle/caches', '.m2/repository', '.nuget/packages', '.platformio/.cache', '.ccache'],
]
/** An agent renews its login in these. */
const LOGINS = ['.claude', '.claude.json', '.codex', '.gemini']
/** What an agent wrote here would be run, unconfined, when the user next starts that agent by hand. */
const SETTINGS = ['.claude/settings.json', '.claude/local', '.codex/config.toml', '.gemini/settings.json']
/** Credentials that no agent needs, and browsers, whose history holds the console's address. */
const SECRETS = [
  ...['.ssh', '.gnupg', '.git-credentials', '.config/gh', '.config/git/credentials', '.Xauthority'],
  ...['.mozilla', '.config/chromium', '.config/google-chrome', '.config/microsoft-edge', '.config/Benchgate'],
]

export interface Enclosure {
  /** The workspace. It can be written only by a program that works in it. */
  root: string
  cwd: string
  /** The repository's own folder, which its worktrees share. */
  gitFolder: string | null
  stationHome: string
  /** Writable, wherever they are. */
  shared: string[]
  /** Programs and scripts that have to stay in sight. */
  tools: string[]
  env: NodeJS.ProcessEnv
}

const isIn = (folder: string, file: string): boolean => file === folder || file.startsWith(`${folder}/`)
const all = (kind: 'write' | 'read' | 'empty', paths: string[]): Mount[] => paths.map((each) => ({ kind, path: each }))

/** The real paths of those that exist, since nothing can be mounted on a link. */
async function real(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((each) => realpath(each).catch(() => null)))
  return [...new Set(found.filter((each) => each !== null))]
}

async function hide(paths: string[]): Promise<Mount[]> {
  const mountOf = async (each: string): Promise<Mount> => ({
    kind: (await stat(each).catch(() => null))?.isDirectory() ? 'empty' : 'mask',
    path: each,
  })
  return Promise.all((await real(paths)).map(mountOf))
}

/** The home folder is a private one with the real one's entries in it, so that a program can add a file of its own. */
async function homeMounts(home: string): Promise<Mount[]> {
  const entryOf = async (name: string): Promise<Mount> => {
    const file = path.join(home, name)
    const to = await readlink(file).catch(() => null)
    return to === null ? { kind: 'read', path: file } : { kind: 'link', path: file, to }
  }
  const inHome = (names: string[]): Promise<string[]> => real(names.map((name) => path.join(home, name)))
  return [
    { kind: 'empty', path: home },
    ...(await Promise.all((await readdir(home).catch(() => [])).map(entryOf))),
    ...all('write', await inHome([...CACHES, ...LOGINS])),
    ...all('read', await inHome(SETTINGS)),
  ]
}

/** What the agent, the gates and git see: the system and the toolchains to read, and one folder to write. */
export async function mountsOf({ root, cwd, gitFolder, stationHome, shared, tools, env }: Enclosure): Promise<Mount[]> {
  const emptied = await real([...PRIVATE, os.tmpdir()])
  const [home] = (await real([env.HOME ?? os.homedir()])).filter((each) => each !== '/' && !emptied.includes(each))
  // A toolchain that was unpacked in a temporary folder is shown there again.
  const installed = [...tools, ...(env.PATH ?? '').split(':')].filter((each) => path.isAbsolute(each))
  const unpacked = [...installed, ...(await real(installed))].flatMap((file) =>
    emptied
      .filter((folder) => folder !== '/run' && file.startsWith(`${folder}/`))
      .map((folder) => path.join(folder, path.relative(folder, file).split('/')[0] ?? '')),
  )
  const configured = [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME].flatMap((folder) => folder || [])
  const sockets = (await boundSockets()).filter((file) => ![...emptied, '/dev'].some((folder) => isIn(folder, file)))
  const live = await Promise.all(sockets.map(async (file) => (await lstat(file).catch(() => null))?.isSocket() && file))
  const secrets = home ? SECRETS.map((name) => path.join(home, name)) : []
  return [
    ...all('empty', emptied),
    ...all('read', [...SYSTEM, ...new Set(unpacked)]),
    ...(home ? await homeMounts(home) : []),
    ...all('write', await real(configured)),
    ...all('read', [root]),
    ...(await hide([...secrets, ...(env.GH_CONFIG_DIR ? [env.GH_CONFIG_DIR] : []), stationHome])),
    ...(await hide(live.filter((file) => typeof file === 'string').filter((file) => !isIn(stationHome, file)))),
    ...all('write', [cwd, ...shared, ...(gitFolder ? [gitFolder] : [])]),
    // Hooks and helpers that an agent set up would be run, unconfined, by the user's own next git command.
    ...all('read', await real(gitFolder ? ['hooks', 'config'].map((name) => path.join(gitFolder, name)) : [])),
    ...all('read', await real([path.join(cwd, MIRROR_FOLDER)])),
  ]
}
