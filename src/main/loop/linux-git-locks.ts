import { readdir, readFile, readlink, rm, stat } from 'node:fs/promises'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { ifPresent } from '../system/files'
import { gitFolderOf } from '../system/git'

/** An editor that has git built in holds a lock for less than this. */
const SETTLE_MS = 300

async function isGitAtWork(folders: string[]): Promise<boolean> {
  const isAtWork = async (pid: string): Promise<boolean> => {
    if (!(await readFile(`/proc/${pid}/comm`, 'utf8')).startsWith('git')) return false
    const cwd = `${await readlink(`/proc/${pid}/cwd`)}/`
    return folders.some((folder) => cwd.startsWith(`${folder}/`))
  }
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name))
  return (await Promise.all(pids.map((pid) => isAtWork(pid).catch(() => false)))).includes(true)
}

/**
 * A confined git dies with Benchgate, and its lock files would block every later commit. They are removed only while no
 * git is running in the repository. An unconfined git survives Benchgate, and finishes its work.
 */
export async function clearGitLocks(root: string): Promise<void> {
  const gitFolder = process.platform === 'linux' && (await gitFolderOf(root))
  if (!gitFolder) return
  const heads = path.join('refs', 'heads')
  const branches = (await ifPresent(readdir(path.join(gitFolder, heads), { recursive: true }))) ?? []
  const names = [...(await readdir(gitFolder)), ...branches.map((name) => path.join(heads, name))]
  const locks = names.filter((name) => name.endsWith('.lock')).map((name) => path.join(gitFolder, name))
  if (locks.length === 0) return
  const seenMs = Date.now()
  await delay(SETTLE_MS)
  if (await isGitAtWork([root, path.dirname(gitFolder)])) return
  for (const lock of locks)
    if (((await ifPresent(stat(lock)))?.mtimeMs ?? Infinity) <= seenMs) await rm(lock, { force: true })
}
