import type { Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import type { Bridge } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { BenchView } from '../../shared/model/bench'
import { Core, type CoreOptions } from '../app/core/core'
import { LEAVING, operatorBridge } from '../app/operator/api'
import { recoverRecordings } from '../app/live/recording-record'
import { recordInterrupted } from '../app/runs/recovery'
import { benchView } from '../app/status/views'
import { runFolder } from '../evidence/artifacts'
import { MIRROR_FOLDER } from '../ledger/mirror'
import { Station } from '../station/station'
import { claim, connectTo, type Holder, holderOf } from '../system/claim'
import { serveSocket, socketBridge } from '../system/socket'
import { atMost } from '../system/time'
import { useWorker } from '../system/worker'
import { sweepLitter } from '../workspace/litter'
import { watchWorkspace } from '../workspace/watch'
import { BRIEF, ownerFile, yieldToGuardian } from './owner'

const OWED_WAIT_MS = 10_000
const NEVER = new Promise<void>(() => {})

export type Leaving = keyof typeof LEAVING

/** A workspace, owned by this process or reached through its owner. */
export interface Attachment extends Bridge {
  root: string
  /** Settles if the owner goes away. */
  lost: Promise<void>
  /** Whether this process is the owner, and closing it would cut short a run, a lease, a recording or a loop. */
  isAtWork(): boolean
  /** Ends what was begun through it; an owner ends everything. Gives the bench as it was left. */
  close(cause: Leaving): Promise<BenchView | null>
}

export interface AttachOptions extends Pick<CoreOptions, 'resources' | 'guardian' | 'stayAwake' | 'unchecked'> {
  home?: string
  /**
   * `read` never takes the workspace. `halt` is for Stop and revocation, which reach the owner from any worktree.
   * `brief` is a change that is over in a moment, so a command that wants the bench waits for it instead of joining it.
   * `run` may drive the bench, and `console` also follows outside edits.
   */
  use: 'read' | 'halt' | 'brief' | 'run' | 'console'
}

async function join(holder: Holder, root: string): Promise<Attachment | null> {
  const socket = await connectTo(holder)
  if (!socket) return null
  const bridge = socketBridge(socket, holder.token)
  const close = async (cause: Leaving): Promise<BenchView | null> => {
    const reply = await bridge.invoke('bench.leave', { cause })
    socket.destroy()
    return reply.ok ? (reply.value as BenchView) : null
  }
  const lost = new Promise<void>((resolve) => socket.once('close', () => resolve()))
  return { ...bridge, root, close, lost, isAtWork: () => false }
}

async function read(options: CoreOptions): Promise<Attachment> {
  const core = await Core.open(options)
  const close = async (): Promise<BenchView> => benchView(core)
  return { ...operatorBridge(core), root: options.site.root, lost: NEVER, isAtWork: () => false, close }
}

async function own(options: CoreOptions, use: AttachOptions['use']): Promise<Attachment | Holder> {
  const { site } = options
  const clients = new Set<Socket>()
  const owed = new Set<Promise<unknown>>()
  let begin: (core: Promise<Core>) => void = () => {}
  const opening = new Promise<Core>((resolve) => (begin = resolve))
  const label = site.root + (use === 'brief' || use === 'halt' ? BRIEF : '')
  const taken = await claim(ownerFile(site), label, (socket, token) => {
    clients.add(socket.once('close', () => clients.delete(socket)))
    serveSocket(socket, token, async () => {
      const bridge = operatorBridge(await opening)
      const invoke: Bridge['invoke'] = (method, params) => {
        const reply = bridge.invoke(method, params).finally(() => owed.delete(reply))
        owed.add(reply)
        return reply
      }
      return { ...bridge, invoke }
    })
  })
  if ('holder' in taken) return taken.holder

  if (use === 'run' || use === 'console') useWorker()
  begin(Core.open(options))
  const release = async (): Promise<void> => {
    await taken.release()
    for (const socket of clients) socket.end().unref()
  }
  const core = await opening.catch(async (error: unknown) => {
    await release()
    throw error
  })
  core.watchExpiry()
  await sweepLitter(site.root, [MIRROR_FOLDER, ...(core.interrupted ? [runFolder(core.interrupted.run.id)] : [])])
  // A run that died with nothing armed needs nobody's attention. If it cannot be written now, the next run says why.
  if (!core.bench.crashed) await recordInterrupted(core).catch(() => {})
  await recoverRecordings(core)
  if (use === 'console') core.series.prepare()
  // Stop must get through whatever state the loop left. What cannot be undone now is tried again at its next start.
  await core.loop.recover().catch(() => {})
  const watcher = use === 'console' ? await watchWorkspace(site.root, () => void core.refresh()) : null

  let closing: Promise<BenchView> | null = null
  const close = async (cause: Leaving): Promise<BenchView> => {
    await core.close(LEAVING[cause])
    // A revocation ends the run that this process lives for, and is still being recorded.
    await atMost(OWED_WAIT_MS, Promise.all(owed))
    await watcher?.close()
    await release()
    return benchView(core)
  }
  return {
    ...operatorBridge(core),
    root: site.root,
    lost: NEVER,
    isAtWork: () => core.obstacle() !== null || core.loop.active !== null,
    close: (cause) => (closing ??= close(cause)),
  }
}

/** One process owns a workspace. This finds it, or becomes it. */
export async function attach(folder: string, { home, use, ...given }: AttachOptions): Promise<Attachment> {
  const station = await Station.open(home)
  const site = await station.site(folder)
  const options = { ...given, station, site, ownedElsewhere: false }
  // Stop waits for nobody: it runs the same lists.
  if (use !== 'halt') await yieldToGuardian(site)
  for (;;) {
    const found = use === 'read' ? await holderOf(ownerFile(site)) : await own(options, use)
    if (!found) return read(options)
    if ('root' in found) return found
    const sameFolder = found.label === site.root
    if (use === 'read' && !sameFolder) return read({ ...options, ownedElsewhere: true })
    if (found.label.endsWith(BRIEF)) {
      await delay(50)
      continue
    }
    if (!sameFolder && use !== 'halt') {
      throw new BenchError(
        'busy',
        `Benchgate has this project open at ${found.label}.`,
        'Work there, or close it first.',
      )
    }
    const joined = await join(found, site.root)
    if (joined) return joined
  }
}
