import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import PQueue from 'p-queue'
import { z } from 'zod'
import type { Bridge } from '../../shared/api'
import { call } from '../../shared/call'
import { BenchError } from '../../shared/errors'
import { AGENT_TOOLS, type ToolReply } from '../../shared/model/agent'
import { errorReply } from '../app/agent/recovery'
import { TOOL_SOCKET_VARIABLES } from '../app/agent/loop-host'
import { connectTo } from '../system/claim'
import { socketBridge } from '../system/socket'
import { atMost } from '../system/time'
import { attach, type Attachment, type Leaving } from './attach'
import { guardianOf, type Installation } from './host'
import { reportProgress } from './mcp-progress'
import { onProcessEnd } from './process-end'

const LAST_REPLIES_MS = 1500

interface Line {
  ask(tool: string, input: unknown): Promise<ToolReply>
  /** Ends whatever is under way on the bench for this agent. */
  close(cause: Leaving): Promise<unknown>
}

/** An agent of the loop reaches the socket of its turn, and nothing else. */
function toLoopTurn(address: string, token: string): Line {
  let opened: Promise<Bridge> | undefined
  const open = async (): Promise<Bridge> => {
    const socket = await connectTo({ address })
    if (!socket) throw new BenchError('stopped', 'The turn is over.', 'Exit.')
    return socketBridge(socket, token)
  }
  return {
    ask: async (tool, input) => call(await (opened ??= open()), 'agent.call', { session: '', tool, input }),
    close: async () => {},
  }
}

/** An agent that the user runs holds the workspace only for a call, or while the bench is powered or in use. */
function toWorkspace(folder: string, resources: string, guardian: string): Line {
  const session = randomUUID()
  const calls = new PQueue({ concurrency: 1 })
  let held: Attachment | null = null
  const close = async (cause: Leaving): Promise<unknown> => {
    const workspace = held
    held = null
    return workspace?.close(cause)
  }
  const ask = async (tool: string, input: unknown): Promise<ToolReply> => {
    const workspace = (held ??= await attach(folder, { resources, guardian, use: 'console' }))
    try {
      return await call(workspace, 'agent.call', { session, tool, input })
    } finally {
      const state = await call(workspace, 'workspace.state', {}).catch(() => null)
      if (state?.bench.state !== 'LIVE' && !workspace.isAtWork()) await close('closed')
    }
  }
  return { ask: (tool, input) => calls.add(() => ask(tool, input)), close: (cause) => (calls.clear(), close(cause)) }
}

/** Serves the agent's tools on standard input and output, until that closes. */
export async function serveMcp(folder: string, resources: string, installation: Installation): Promise<void> {
  const [address, token] = [process.env[TOOL_SOCKET_VARIABLES.address], process.env[TOOL_SOCKET_VARIABLES.token]]
  const { version } = installation
  const line = address && token ? toLoopTurn(address, token) : toWorkspace(folder, resources, guardianOf(installation))
  // The plain Server, since a wrong input has to get the same form of reply as any other error.
  const server = new Server({ name: 'benchgate', version }, { capabilities: { tools: {} } })
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(AGENT_TOOLS).map(([name, { description, input }]) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { target: 'draft-7' }) as { type: 'object' },
    })),
  }))
  const pending = new Set<Promise<unknown>>()
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    // A call that the agent gives up on must not go on driving the bench.
    signal.addEventListener('abort', () => void line.close('closed'))
    const asked = line.ask(params.name, params.arguments ?? {}).catch(errorReply)
    pending.add(asked)
    const reply = await asked.finally(reportProgress(params.name, params._meta?.progressToken, sendNotification))
    pending.delete(asked)
    return {
      content: [{ type: 'text', text: JSON.stringify(reply) }],
      structuredContent: { ...reply },
      isError: reply.status === 'error',
    }
  })
  const ended = new Promise<Leaving>((resolve) => {
    process.stdin.once('end', () => resolve('closed'))
    onProcessEnd(async (cause) => resolve(cause))
  })
  await server.connect(new StdioServerTransport())
  const cause = await ended
  // A script may write its requests and close the pipe without waiting for the replies.
  if (cause === 'closed')
    await atMost(
      LAST_REPLIES_MS,
      Promise.all(pending).then(() => delay(0)),
    )
  await line.close(cause)
}
