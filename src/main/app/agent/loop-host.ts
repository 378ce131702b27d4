import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import net from 'node:net'
import path from 'node:path'
import type { Bridge, Params } from '../../../shared/api'
import type { ToolServer, LoopHost, TurnContext, ProjectSnapshot } from '../../loop/host'
import { pickMilestone } from '../../milestones/board'
import { milestonePattern } from '../../milestones/pattern'
import { foldersOf } from '../../milestones/steps'
import { newAddress } from '../../system/claim'
import { serveSocket } from '../../system/socket'
import { hashReport } from '../../workspace/edit'
import { callTool } from './api'
import type { Core } from '../core/core'
import { dispatch } from '../core/dispatch'
import { benchView, gateView, projectView } from '../status/views'

/** How `benchgate mcp` finds the socket of the turn that started it. */
export const TOOL_SOCKET_VARIABLES = { address: 'BENCHGATE_AGENT_SOCKET', token: 'BENCHGATE_AGENT_TOKEN' }

const MAX_REQUEST_BYTES = 2 ** 20
const TURN_OVER = { cause: 'closed', detail: "The agent's turn ended." } as const

export function snapshotOf(core: Core): ProjectSnapshot {
  return { project: projectView(core), gate: gateView(core), bench: benchView(core) }
}

/** The agent's socket has one call, and sends no state. */
async function serveTools(core: Core, turn: TurnContext, folder: string): Promise<ToolServer> {
  const caller = Symbol('agent')
  const handlers = {
    'agent.call': (_: null, { tool, input }: Params<'agent.call'>) =>
      callTool({ core, caller, turn, session: '' }, tool, input),
  }
  const calls = { inHand: 0, endedMs: -Infinity }
  const bridge: Bridge = {
    invoke: (method, params) => {
      calls.inHand += 1
      return dispatch<'agent.call', null>(handlers, null, method, params).finally(() => {
        calls.inHand -= 1
        calls.endedMs = performance.now()
      })
    },
    subscribe: () => () => {},
  }
  const [address, token] = [newAddress(folder), randomBytes(24).toString('hex')]
  const sockets = new Set<net.Socket>()
  const server = net.createServer((socket) => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)))
    serveSocket(socket, token, async () => bridge, MAX_REQUEST_BYTES)
  })
  await once(server.listen(address), 'listening')

  let closed: Promise<void> | undefined
  const close = (): Promise<void> => {
    server.close()
    for (const socket of sockets) socket.destroy()
    return core.leave(caller, TURN_OVER)
  }
  const env = { [TOOL_SOCKET_VARIABLES.address]: address, [TOOL_SOCKET_VARIABLES.token]: token }
  return {
    mcp: {
      command: process.execPath,
      args: [path.join(path.dirname(core.resources), 'bin', 'benchgate.js'), 'mcp'],
      env: process.versions.electron ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env,
    },
    quietMs: () => (calls.inHand ? 0 : performance.now() - calls.endedMs),
    close: () => (closed ??= close()),
  }
}

/** Where Benchgate's dependencies are. `npx` and pnpm put them beside its own folder, and not in it. */
function librariesFolder(): string {
  const parts = createRequire(import.meta.url)
    .resolve('yaml')
    .split(path.sep)
  return parts.slice(0, parts.indexOf('node_modules') + 1).join(path.sep)
}

export function loopHost(core: Core): LoopHost {
  return {
    site: core.site,
    stationHome: core.station.home,
    resources: core.resources,
    get tools() {
      return [process.execPath, realpathSync(path.dirname(core.resources)), librariesFolder()]
    },
    read: () => core.refresh().then(() => snapshotOf(core)),
    change: (job) => core.change(() => job(snapshotOf(core))),
    peek: () => snapshotOf(core),
    isBusy: () => core.bench.obstacle() !== null,
    approvedBench: () => core.ledger.state.newest?.approval.setup.bench?.text,
    signedFiles: () => core.ledger.state.signedFiles(),
    unreportedRun: async () => {
      const last = core.ledger.state.runs.findLast(({ run }) => run.procedure === 'validation' && !run.simulated)
      return last && last.report === (await hashReport(core.site.root)) ? last.run.id : null
    },
    serveTools: (turn, folder) => serveTools(core, turn, folder),
    publish: () => core.ledger.publish(),
    changed: () => core.publisher.changed('loop'),
    milestonePattern,
    pickMilestone: (typed) => pickMilestone(foldersOf(core.loop), typed),
  }
}
