import { statfs } from 'node:fs/promises'
import os from 'node:os'
import { listSome } from '../../../shared/words'
import { splitNul } from '../../system/git'
import { quoted } from '../../workspace/editing/rich'
import { Repo } from '../repo'
import type { Sandbox } from '../sandbox'
import { readFolderFacts } from './files'
import { programsIn } from './programs'
import { describePython } from './python'

/** The most that the environment adds to a prompt. */
export const ENVIRONMENT_CHARS = 8000
const FACT_CHARS = 400
const GIT_CHARS = 1200
const CHANGES_NAMED = 15

const gigabytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GB`
const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text)
/** Names from the workspace cannot be trusted to be plain, and a fence grows with the backticks in it. */
const fenced = (text: string): string => quoted(text.replaceAll('`', "'"))

/** Null in a copy of the project, which has no repository. */
async function gitState(sandbox: Sandbox, cwd: string): Promise<string | null> {
  const repo = new Repo(sandbox, cwd)
  const [status, log] = await Promise.all([
    repo.ask(['status', '--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules=dirty', '--', '.']),
    repo.ask(['log', '--max-count=5', '--no-show-signature', '--no-color', '--format=%h %<(72,trunc)%s']),
  ])
  if (status === null) return null
  const [branch = '', ...changes] = splitNul(status).map((entry) => entry.trim().replace(/\p{Cc}/gu, '?'))
  const lines = [
    `Branch: ${branch.replace(/^## /, '')}`,
    ...(log?.split('\n').map((line) => line.trimEnd()) ?? []),
    `Not committed: ${listSome(changes, CHANGES_NAMED) || 'nothing'}`,
  ]
  return clip(lines.join('\n'), GIT_CHARS)
}

async function resources(cwd: string): Promise<string> {
  // Some network drives do not say.
  const disk = await statfs(cwd).catch(() => null)
  const free = disk ? `, ${gigabytes(disk.bavail * disk.bsize)} of disk free` : ''
  return `${os.availableParallelism()} processors, ${gigabytes(os.freemem())} of ${gigabytes(os.totalmem())} of memory free${free}`
}

/** What an agent would otherwise spend its first actions on finding out, as lines of Markdown. */
export async function describeEnvironment(sandbox: Sandbox, cwd: string, signal: AbortSignal): Promise<string[]> {
  const [folder, git, room] = await Promise.all([readFolderFacts(cwd), gitState(sandbox, cwd), resources(cwd)])
  const { python, tools, managers } = await programsIn(sandbox, folder.languages, signal)
  const facts = [
    `Date: ${new Date().toISOString().slice(0, 10)}. System: ${os.type()} ${os.arch()}. Folder: ${cwd}`,
    `Resources: ${room}.`,
    python ? `As the run began, ${describePython(python)}` : 'No Python was found on PATH.',
    folder.python && `In the project's own environment, ${describePython(folder.python)}`,
    `Other languages and tools on PATH: ${tools.join(', ') || 'none'}.`,
    `Package managers on PATH: ${managers.join(', ') || 'none'}.`,
    `Manifests and lock files: ${folder.manifests || 'none'}.`,
    `CI set-up: ${folder.ci || 'none'}.`,
  ]
  return [
    ...facts.flatMap((fact) => (fact ? `- ${clip(fact, FACT_CHARS)}` : [])),
    ...(git ? ['\nGit, with the last commits:', fenced(git)] : []),
    `\nThe ${folder.count} files, without outputs/runs/ and what git ignores:`,
    fenced(folder.listing),
  ]
}
