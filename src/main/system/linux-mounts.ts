import { mkdir } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { boundSockets, type Mount } from './linux-sandbox'
import { lstat, readdir, readlink, realpath, stat } from './lookups'
import { inWorker } from './worker'

/** These hold other programs' sockets, the desktop's and Docker's among them, so each sandbox gets empty ones. */
const PRIVATE = ['/tmp', '/var/tmp', '/run']
/** What a name lookup, and NixOS, need of /run. */
const SYSTEM = ['/run/systemd/resolve', '/run/resolvconf', '/run/NetworkManager', '/run/current-system']

/** In the home folder. Toolchains write to these. */
const CACHES = [
  ...['.cache', '.npm', '.yarn/berry', '.local/share/pnpm/store', '.cargo/registry', '.cargo/git', 'go/pkg'],
  ...['.gradle/caches', '.m2/repository', '.nuget/packages', '.platformio/.cache', '.ccache'],
]
/**
 * An agent renews its login in its `folder`, which `variable` may move. What it wrote to `settings` there would be run,
 * unconfined, when the user next starts that agent by hand.
 */
const LOGINS = [
  {
    folder: '.claude',
    variable: 'CLAUDE_CONFIG_DIR',
    settings: ['settings.json', 'CLAUDE.md', 'local', 'hooks', 'commands', 'agents', 'skills', 'plugins'],
  },
  {
    folder: '.codex',
    variable: 'CODEX_HOME',
    settings: ['config.toml', 'AGENTS.md', 'hooks.json', 'rules', 'packages'],
  },
  {
    folder: '.gemini',
    variable: '',
    settings: ['settings.json', 'GEMINI.md', '.env', 'extensions', 'commands', 'policies'],
  },
]
/** Credentials that no agent needs, and browsers, whose history holds the console's address. */
const SECRETS = [
  ...['.ssh', '.gnupg', '.git-credentials', '.config/gh', '.config/git/credentials', '.Xauthority'],
  ...['.mozilla', '.config/chromium', '.config/google-chrome', '.config/microsoft-edge', '.config/Benchgate'],
]

/** Benchgate's own variables, the user's logins at GitHub, access to the desktop, and an outer agent's mark. */
export const WITHHELD =
  /^(BENCHGATE_|ELECTRON_|GIT_(DIR|WORK_TREE|INDEX_FILE)$|(GH|GITHUB)_(ENTERPRISE_)?TOKEN$|SSH_AUTH_SOCK$|(WAYLAND_)?DISPLAY$|XAUTHORITY$|DBUS_|CLAUDECODE$)/i

export interface MountOptions {
  /** The workspace. It can be written only by a program that works in it. */
  root: string
  cwd: string
  /** What stays read-only in `cwd`, by its path from there. */
  readOnly: string[]
  /** Whether it may use the agents' logins. If not, they are hidden. */
  logins: boolean
  /** The repository's own folder, which its worktrees share. */
  gitFolder: string | null
  stationHome: string
  /** Writable, wherever they are. */
  shared: string[]
  /** Programs and scripts that must stay visible, and unchanged if they are installed in a cache. */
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

/** Makes these read-only. A link that leads elsewhere is skipped, since mounting it would expose its target. */
async function protect(folder: string, names: string[], within = [folder]): Promise<Mount[]> {
  const found = await real(names.map((name) => path.join(folder, name)))
  return all(
    'read',
    found.filter((file) => within.some((each) => file !== each && isIn(each, file))),
  )
}

/**
 * npx and its like install a program in a cache, and the user runs it from there, unconfined. So the installation of a
 * tool is read-only. Each folder above it is a mount of its own, which cannot be renamed.
 */
async function installedIn(caches: string[], tools: string[]): Promise<Mount[]> {
  const chains = (await real(tools.filter((each) => path.isAbsolute(each)))).map((tool) => {
    const cache = caches.find((each) => isIn(each, tool))
    const names = cache ? path.relative(cache, tool).split('/') : []
    const above = names.slice(0, Math.max(0, names.indexOf('node_modules')))
    return above.map((_, index) => path.join(cache ?? '', ...above.slice(0, index + 1)))
  })
  const parents = chains.flatMap((chain) => chain.slice(0, -1))
  const installations = chains.flatMap((chain) => chain.slice(-1))
  return [...all('write', [...new Set(parents)]), ...all('read', installations)]
}

/** The home folder is a private one with the real one's entries in it, so that a program can add a file of its own. */
async function homeMounts(home: string, tools: string[]): Promise<Mount[]> {
  const entryOf = async (name: string): Promise<Mount> => {
    const file = path.join(home, name)
    const to = await readlink(file).catch(() => null)
    return to === null ? { kind: 'read', path: file } : { kind: 'link', path: file, to }
  }
  const caches = await real([...CACHES, '.claude.json'].map((name) => path.join(home, name)))
  return [
    { kind: 'empty', path: home },
    ...(await Promise.all((await readdir(home).catch(() => [])).map(entryOf))),
    ...all('write', caches),
    ...(await installedIn(caches, tools)),
  ]
}

async function loginMounts(home: string | undefined, env: NodeJS.ProcessEnv): Promise<Mount[]> {
  const mounts: Mount[] = []
  for (const { folder, variable, settings } of LOGINS) {
    const inHomes = [home, env.GEMINI_CLI_HOME].map((each) => each && path.join(each, folder))
    for (const found of await real([...inHomes, env[variable]].flatMap((each) => each || []))) {
      mounts.push({ kind: 'write', path: found }, ...(await protect(found, settings)))
    }
  }
  return mounts
}

/** A toolchain that was unpacked in a temporary folder is mounted again, so that it stays visible. */
async function unpackedIn(emptied: string[], { tools, env }: MountOptions): Promise<string[]> {
  const installed = [...tools, ...(env.PATH ?? '').split(':')].filter((each) => path.isAbsolute(each))
  const found = [...installed, ...(await real(installed))].flatMap((file) =>
    emptied
      .filter((folder) => folder !== '/run' && path.resolve(file).startsWith(`${folder}/`))
      .map((folder) => path.join(folder, path.relative(folder, file).split('/')[0] ?? '')),
  )
  return [...new Set(found)]
}

/** The paths that are still visible with these mounts. */
function inSight(mounts: Mount[], paths: string[]): string[] {
  const kindAt = (file: string): string => mounts.findLast((mount) => isIn(mount.path, file))?.kind ?? 'read'
  return paths.filter((file) => !isIn('/dev', file) && ['read', 'write'].includes(kindAt(file)))
}

async function liveSockets(): Promise<string[]> {
  const bound = await real(await boundSockets())
  const found = await Promise.all(bound.map((file) => lstat(file).catch(() => null)))
  return bound.filter((_, index) => found[index]?.isSocket())
}

/** Only what exists can be hidden, or made read-only. */
export async function makeProtectedFolders(
  mirror: string,
  gitFolder: string | null,
  stationHome: string,
): Promise<void> {
  await mkdir(stationHome, { recursive: true, mode: 0o700 })
  for (const folder of [mirror, ...(gitFolder ? [path.join(gitFolder, 'hooks')] : [])]) {
    const parent = await lstat(path.dirname(folder)).catch(() => null)
    // It usually exists. If it cannot be created here, an agent cannot create it either.
    if (parent?.isDirectory()) await mkdir(folder).catch(() => {})
  }
}

/** What agents, code checks, git and gated commands see: the system and the toolchains to read, and one folder to write. */
async function listMounts(mountOptions: MountOptions): Promise<Mount[]> {
  const { root, cwd, gitFolder, stationHome, shared, env, logins, readOnly } = mountOptions
  const emptied = await real([...PRIVATE, os.tmpdir()])
  const [home] = (await real([env.HOME ?? os.homedir()])).filter((each) => each !== '/' && !emptied.includes(each))
  const agents = logins ? [] : [...LOGINS.map(({ folder }) => folder), '.claude.json']
  const inHome = home ? [...SECRETS, ...agents].map((name) => path.join(home, name)) : []
  const ghFolders = [env.GH_CONFIG_DIR, env.XDG_CONFIG_HOME && path.join(env.XDG_CONFIG_HOME, 'gh')].flatMap(
    (each) => each || [],
  )
  const secrets = await real([...inHome, ...ghFolders, stationHome])
  const writable = [cwd, ...shared, ...(gitFolder ? [gitFolder] : [])]
  const mounts: Mount[] = [
    ...all('empty', emptied),
    ...all('read', [...SYSTEM, ...(await unpackedIn(emptied, mountOptions))]),
    ...(home ? await homeMounts(home, mountOptions.tools) : []),
    ...(logins ? await loginMounts(home, env) : []),
    ...all('read', [root]),
    ...(await hide(secrets)),
    ...all('write', writable),
    // Hooks and helpers that an agent set up would be run, unconfined, by the user's own next git command.
    ...(gitFolder ? await protect(gitFolder, ['hooks', 'config', 'config.worktree'], writable) : []),
    ...(await protect(cwd, readOnly)),
  ]
  const sockets = (await liveSockets()).filter((file) => !shared.some((folder) => isIn(folder, file)))
  // A secret becomes visible again if it is inside a writable folder.
  mounts.push(...(await hide(inSight(mounts, secrets))))
  return [...mounts, ...(await hide(inSight(mounts, sockets)))]
}

export const { mountsOf } = inWorker({ mountsOf: listMounts })
