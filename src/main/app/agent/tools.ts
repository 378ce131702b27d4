import type { ToolInput, ToolName, ToolReply } from '../../../shared/model/agent'
import type { TurnContext } from '../../loop/host'
import type { Caller, Core } from '../core/core'

export interface AgentContext {
  core: Core
  caller: Caller
  /** Null for an agent that the user runs by hand. */
  turn: TurnContext | null
  session: string
}

export type Tools<T extends ToolName> = {
  [Each in T]: (context: AgentContext, input: ToolInput<Each>) => Promise<Partial<ToolReply> & { summary: string }>
}
