import type { Socket } from 'node:net'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Bridge } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { BenchView } from '../../shared/model/bench'
import type { Core, CoreOptions } from '../app/core/core'
import { Notifier } from '../app/notify/notifier'
import { haltingBridge, type HaltContext, secureAhead } from '../app/operator/halt-alone'
import { openCore } from '../app/operator/open'
import { LEAVING, operatorBridge } from '../app/operator/api'
import { readingBridge } from '../app/operator/reading'
import { recoverRecordings } from '../app/live/recording-record'
import { recordInterrupted } from '../app/runs/recovery'
import { benchView } from '../app/status/views'
import { runFolder } from '../evidence/artifacts'
import { MIRROR_FOLDER } from '../ledger/mirror'
import { openHome, ownerFile, siteOf, Station } from '../station/station'
import { claim, connectTo, type Holder, holderOf } from '../system/claim'
import { loadDeferred } from '../system/deferred'
import { readText } from '../system/files'
import { serveSocket, socketBridge } from '../system/socket'
import { atMost } from '../system/time'
import { useWorker } from '../system/worker'
import { STATE_FILE } from '../workspace/editing/phase'
import { hasAlarm } from '../workspace/editing/request'
import { sweepLitter } from '../workspace/litter'
import { watchWorkspace } from '../workspace/watch'
import { BRIEF, yieldToGuardian } from './owner'

const OWED_WAIT_MS = 10_000
/** How often a console looks at what other workspaces have done to the station's outputs. */
const STATION_POLL_MS = 1000
/** How often it tries to release the labgrid places that are due, as when their coordinator is back. */
const RELEASE_POLL_MS = 10_000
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
  const core = await openCore(options)
  const close = async (): Promise<BenchView> => benchView(core)
  return {
    ...readingBridge(core, () => operatorBridge(core)),
    root: options.site.root,
    lost: NEVER,
    isAtWork: () => false,
    close,
  }
}

async function own(options: CoreOptions, use: AttachOptions['use']): Promise<Attachment | Holder> {
  const drives = use === 'run' || use === 'console'
  if (drives) loadDeferred()
  const { site } = options
  const clients = new Set<Socket>()
  const owed = new Set<Promise<unknown>>()
  let begin: (core: Promise<Core>) => void = () => {}
  const opening = new Promise<Core>((resolve) => (begin = resolve))
  const label = site.root + (use === 'brief' ? BRIEF : '')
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

  if (drives) useWorker()
  begin(openCore(options))
  const release = async (): Promise<void> => {
    await taken.release()
    for (const socket of clients) socket.end().unref()
  }
  const core = await opening.catch(async (error: unknown) => {
    await release()
    throw error
  })
  const notifier = new Notifier(core)
  core.bench.watchExpiry()
  await core.ledger.resumeMirror()
  // What a crash has left is written down, unless the disk is full.
  await core.bench.outputs.save().catch(() => {})
  if (use !== 'brief') core.bench.watchLeftRunning()
  await sweepLitter(site.root, [MIRROR_FOLDER, ...core.journals.interrupted.map(({ run }) => runFolder(run.id))])
  // A run that died with nothing armed needs nobody's attention. If it cannot be written now, the next run says why.
  if (!core.bench.outputs.crashed) await recordInterrupted(core).catch(() => {})
  await recoverRecordings(core)
  if (use === 'console') core.series.prepare()
  // Stop must get through whatever state the loop left. What cannot be undone now is tried again at its next start.
  await core.loop.recover().catch(() => {})
  // The bench may have been made safe, or left unsafe, while nobody had the workspace.
  await core.keepAlarm()
  if (use === 'console') void core.loop.listCutChanges()
  const watcher = use === 'console' ? await watchWorkspace(site.root, () => void core.refresh()) : null
  // A failure to read shows at the next call, which reads the same files.
  const poll = (): void => void core.bench.refresh().catch(() => {})
  const polling = use === 'console' ? setInterval(poll, STATION_POLL_MS).unref() : undefined
  const releasing =
    use === 'console' ? setInterval(() => void core.places.settle(), RELEASE_POLL_MS).unref() : undefined

  let closing: Promise<BenchView> | null = null
  const close = async (cause: Leaving): Promise<BenchView> => {
    clearInterval(polling)
    clearInterval(releasing)
    await core.close(LEAVING[cause])
    // A revocation ends the run that this process lives for, and is still being recorded.
    await atMost(OWED_WAIT_MS, Promise.all(owed))
    await watcher?.close()
    await release()
    await notifier.close()
    return benchView(core)
  }
  return {
    ...operatorBridge(core),
    root: site.root,
    lost: NEVER,
    isAtWork: () => core.bench.obstacle() !== null || core.loop.active !== null,
    close: (cause) => (closing ??= close(cause)),
  }
}

/** Only an owner writes STATE.md, so one is started if that still says that the bench is not safe. */
async function withdrawAlarm({ home, site, resources }: HaltContext): Promise<void> {
  if (!hasAlarm((await readText(path.join(site.root, STATE_FILE))) ?? '')) return
  await (await attach(site.root, { home, resources, use: 'brief' })).close('closed')
}

/** Holds a workspace only to run its safe lists. With a full disk there is no claim to be had, and they run without. */
async function halting(context: HaltContext): Promise<Attachment | Holder> {
  const { site } = context
  const unclaimed = async (): ReturnType<typeof claim> => {
    const holder = await holderOf(ownerFile(site))
    return holder ? { holder } : { release: async () => {} }
  }
  const taken = await claim(ownerFile(site), site.root + BRIEF).catch(unclaimed)
  if ('holder' in taken) return taken.holder
  const close = async (): Promise<null> => {
    await taken.release()
    // Stop has done its work, whether or not STATE.md can be told.
    await withdrawAlarm(context).catch(() => {})
    return null
  }
  return { ...haltingBridge(context), root: site.root, lost: NEVER, isAtWork: () => false, close }
}

/** One process owns a workspace. This finds it, or becomes it. */
export async function attach(folder: string, { home: wanted, use, ...given }: AttachOptions): Promise<Attachment> {
  const home = await openHome(wanted)
  const site = await siteOf(home, folder)
  const context: HaltContext = { home, site, resources: given.resources, earlier: [] }
  // Stop waits for nobody: it runs the same lists as a guardian would. Nor does it need the station's key.
  if (use !== 'halt') await yieldToGuardian(context)
  const options = async (): Promise<CoreOptions> => ({
    ...given,
    station: await Station.open(home),
    site,
    ownedElsewhere: false,
  })
  for (let waits = 0; ; waits++) {
    const found = await (use === 'halt'
      ? halting(context)
      : use === 'read'
        ? holderOf(ownerFile(site))
        : own(await options(), use))
    if (!found) return read(await options())
    if ('root' in found) return found
    const sameFolder = found.label === site.root
    if (use === 'read' && !sameFolder) return read({ ...(await options()), ownedElsewhere: true })
    if (found.label.endsWith(BRIEF)) {
      // A sign-off takes as long as the evidence takes to hash.
      if (use === 'halt' && waits === 1) context.earlier = await secureAhead(context)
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
