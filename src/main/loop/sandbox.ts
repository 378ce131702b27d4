import { mkdtemp, realpath, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { MIRROR_FOLDER } from '../ledger/mirror'
import { hasCode } from '../system/files'
import { gitFolderOf } from '../system/git'
import { makeProtectedFolders, mountsOf, WITHHELD } from '../system/linux-mounts'
import { canConfine } from '../system/linux-sandbox'
import { NO_SANDBOX, type ProgramOptions, runProgram } from '../system/program'
import type { ProgramResult } from '../system/spawn'
import { GitShell, mayShare } from './linux-git-shell'
import { isLeftOpen, NetworkFence } from './network/fence'
import { GitNeeds } from './network/git'
import { proxiedEnv } from './network/proxy'

const RETRIES = 2

export interface SandboxOptions {
  root: string
  stationHome: string
  /** What programs inherit, less what is withheld. */
  env: NodeJS.ProcessEnv
  /** Folders with programs that must stay visible, such as Benchgate's own. */
  tools?: string[]
  /** bench.yaml as it was last approved. Its instruments stay out of reach, whatever the file says now. */
  approvedBench?(): string | undefined
}

export interface Job extends Partial<Pick<ProgramOptions, 'input' | 'signal' | 'stdout' | 'stderr'>> {
  /** The one folder that it may write. By default the workspace. */
  cwd?: string
  /** Where in that folder it starts. */
  folder?: string
  env?: Record<string, string>
  /** Benchgate's own git commands may write the ledger's mirror, as a checkout does. */
  isGit?: boolean
  /** It needs no network, and so starts sooner when confined. */
  offline?: boolean
  /** Is told why a connection was refused. By default that is added to its standard error. */
  refused?(text: string): void
}

/**
 * Runs everything that may execute the workspace's code: agents, code checks and git. It confines them if bubblewrap works.
 */
export class Sandbox {
  private readonly gitNeeds = new GitNeeds(this)
  private shell: GitShell | null = null

  private constructor(
    private readonly options: SandboxOptions,
    readonly confined: boolean,
    /** A folder that Benchgate and its programs both see, for files that are no part of the workspace. */
    readonly scratch: string,
    readonly gitFolder: string | null,
    readonly env: NodeJS.ProcessEnv,
    private readonly fence: NetworkFence | null,
  ) {}

  static async open(options: SandboxOptions): Promise<Sandbox> {
    const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'benchgate-loop-')))
    const env = Object.fromEntries(Object.entries(options.env).filter(([name]) => !WITHHELD.test(name)))
    const [confined, gitFolder] = await Promise.all([canConfine(), gitFolderOf(options.root)])
    if (confined) await makeProtectedFolders(path.join(options.root, MIRROR_FOLDER), gitFolder, options.stationHome)
    const approved = (): string | undefined => options.approvedBench?.()
    const fence = confined && !isLeftOpen(options.env) ? await NetworkFence.open(options.root, env, approved) : null
    return new Sandbox(options, confined, scratch, gitFolder, env, fence)
  }

  /** Whether its programs reach the network only through Benchgate's proxy. */
  get proxied(): boolean {
    return this.confined && this.fence !== null
  }

  /** The user's whole environment. It is only for Benchgate's own programs, which run none of the workspace's code. */
  get userEnv(): NodeJS.ProcessEnv {
    return this.options.env
  }

  get root(): string {
    return this.options.root
  }

  /** Text goes to the system's shell, and a list is a program and its arguments. */
  async run(command: string | string[], job: Job = {}): Promise<ProgramResult> {
    const result = (await this.inShell(command, job)) ?? (await this.apart(command, job))
    // An agent could create this file to make git load hooks and config from elsewhere. A main git folder never has
    // one.
    if (this.confined && this.gitFolder)
      await rm(path.join(this.gitFolder, 'commondir'), { force: true, recursive: true })
    return result
  }

  /** Null for all but Benchgate's own plain git commands in the workspace itself. */
  private async inShell(command: string | string[], job: Job): Promise<ProgramResult | null> {
    const { isGit, cwd = this.root, env = {}, ...more } = job
    const isPlain = isGit && cwd === this.root && Object.values(more).every((each) => each === undefined)
    if (!this.proxied || !isPlain || !Array.isArray(command) || !mayShare(command)) return null
    if (!this.shell?.isOpen)
      this.shell = new GitShell((argv, streams) => this.alone(argv, { ...streams, isGit, offline: true }))
    return this.shell.run(command, env)
  }

  /** The program may change what a sandbox has to hide or protect, so no shell serves both before and after it. */
  private async apart(command: string | string[], job: Job): Promise<ProgramResult> {
    await this.shell?.close()
    return this.alone(command, job).finally(() => this.shell?.close())
  }

  private alone(command: string | string[], job: Job): Promise<ProgramResult> {
    const { root, stationHome, tools = [] } = this.options
    const { cwd = root } = job
    const env = { ...this.env, BENCHGATE_LOOP: '1', ...job.env }
    const named = Array.isArray(command) ? command : command.split(/[\s"'=]+/)
    const { gitFolder, scratch } = this
    const mountOptions = {
      readOnly: job.isGit ? [] : [MIRROR_FOLDER],
      logins: true,
      root,
      cwd,
      gitFolder,
      stationHome,
      shared: [scratch],
      tools: [process.execPath, ...tools, ...named, ...(gitFolder ? [gitFolder] : [])],
      env,
    }
    const attempt = async (left: number): Promise<ProgramResult> => {
      const mounts = this.confined ? await mountsOf(mountOptions) : null
      const options = { ...job, cwd: path.join(cwd, job.folder ?? ''), env, mounts }
      return this.start(command, options, job).catch((error: unknown) => {
        // Another program's socket may have been removed after it was listed, and before bubblewrap could hide it.
        if (left && hasCode(error, NO_SANDBOX)) return attempt(left - 1)
        throw error
      })
    }
    // What a failed attempt has taken from a stream is gone, and the next would wait for it for ever.
    return attempt(typeof job.input === 'object' ? 0 : RETRIES)
  }

  private async start(command: string | string[], options: ProgramOptions, job: Job): Promise<ProgramResult> {
    if (!this.confined || !this.fence) return runProgram(command, options)
    const offline = job.offline ?? (job.isGit && !(await this.gitNeeds.network([command].flat())))
    if (offline) return runProgram(command, { ...options, network: 'none' })
    let refusals = ''
    const say = job.stderr ?? ((line: string) => (refusals += line))
    const proxy = await this.fence.proxyFor(job.cwd ?? this.root, job.refused ?? ((text) => say(`${text}\n`)))
    const proxied = { ...options, env: proxiedEnv(options.env), network: proxy }
    const result = await runProgram(command, proxied).finally(() => proxy.close())
    return { ...result, stderr: result.stderr + refusals }
  }

  async close(): Promise<void> {
    await this.shell?.close()
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 3 })
  }
}
