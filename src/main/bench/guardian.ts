import type { Socket } from 'node:net'
import type { Device } from '../instruments/model'
import { newAddress } from '../system/claim'
import { detach } from '../system/spawn'
import { markOf, type ProcessMark } from '../system/process-mark'
import { type Beat, BEAT_MS, type GuardianOptions } from './guardian-protocol'

/** One that keeps dying is given up on until the bench is next armed. */
const MAX_STARTS = 5

/** Whether there is anything that a guardian could send it. */
export function needsGuardian({ guardian, safe, connection }: Device): boolean {
  return guardian && Array.isArray(safe) && connection.kind !== 'simulator'
}

/** The owner's end of its guardian: a process that lives for as long as the bench is armed, or a labgrid place is in use. */
export class Guardian {
  private post: { address: string; startedAt: string } | null = null
  private line: Socket | null = null
  private timer: NodeJS.Timeout | undefined
  private starts = 0
  private readonly users = new Set<object>()
  private readonly leases = new Set<ProcessMark>()

  constructor(
    private readonly script: string,
    private readonly place: Omit<GuardianOptions, 'owner' | 'address'>,
  ) {}

  /** Starts it if need be, and does not wait: one whose owner dies while it is starting acts all the same. */
  engage(user: object): { address: string; startedAt: string } {
    this.users.add(user)
    if (this.post) return this.post
    const post = (this.post = { address: newAddress(), startedAt: new Date().toISOString() })
    this.starts = 0
    this.timer = setInterval(() => (this.line ? this.tell() : this.start(post.address)), BEAT_MS).unref()
    this.start(post.address)
    return post
  }

  /** It ends when the last that engaged it has dismissed it. */
  dismiss(user: object): void {
    this.users.delete(user)
    if (this.users.size) return
    clearInterval(this.timer)
    this.post = null
    this.tell()
    this.line?.end()
    this.line = null
  }

  /** Names a leased command, which is to be ended before the safe lists, until it has exited. */
  async follow(pid: number, exited: Promise<unknown>): Promise<void> {
    const mark = this.post && (await markOf(pid))
    if (!mark) return
    this.leases.add(mark)
    this.tell()
    await exited.catch(() => {})
    this.leases.delete(mark)
    this.tell()
  }

  private start(address: string): void {
    if (this.starts++ >= MAX_STARTS) return
    const options: GuardianOptions = { ...this.place, owner: process.pid, address }
    // A debugger's port, or a loader that the owner was given, is not for the guardian.
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined }
    const argv = [process.execPath, this.script, 'start', JSON.stringify(options)]
    try {
      const line = detach(argv, ['ignore', 'ignore', 'ignore', 'pipe'], env).stdio[3] as Socket
      this.line = line.on('error', () => {}).unref()
      line.once('close', () => this.line === line && (this.line = null)).resume()
      this.tell()
    } catch {
      // The system has no room for a process. The next beat tries again.
    }
  }

  private tell(): void {
    const beat: Beat = { armed: this.post !== null, leases: [...this.leases] }
    this.line?.write(`${JSON.stringify(beat)}\n`)
  }
}
