import type { BenchView } from '../../shared/model/bench'
import type { GateState } from '../../shared/model/gate'
import type { CodeCheckResult } from '../../shared/model/loop'
import type { ProjectState } from '../../shared/model/project'
import type { Site } from '../station/station'
import type { HumanRequest } from '../workspace/edit'
import type { McpServer } from './agents/agent'
import type { PatternMaker } from './patterns/pattern'

/** The state of the project, the approval and the bench at one moment. */
export interface ProjectSnapshot {
  project: ProjectState
  gate: GateState
  bench: BenchView
}

/** What Benchgate's tools know of the turn that calls them. */
export interface TurnContext {
  /** The folder that the agent works in: the workspace, or a worktree of it. */
  cwd: string
  role: string
  /** Aborts when the turn is over. */
  signal: AbortSignal
  runCodeChecks(names?: string[]): Promise<CodeCheckResult[]>
  takeTask(task: string): void
  claim(): void
  askApproval(): void
  ask(request: HumanRequest): void
}

export interface ToolServer {
  mcp: McpServer
  /** How long it has had no call in hand. */
  quietMs(): number
  /** Closes the socket, and makes safe whatever the agent left powered. */
  close(): Promise<void>
}

/** What the loop needs from the workspace that it runs in. It has no access to a device. */
export interface LoopHost {
  site: Site
  stationHome: string
  resources: string
  /** The folders that hold Benchgate itself. */
  tools: string[]
  /** Reads the workspace again. */
  read(): Promise<ProjectSnapshot>
  /** Reads the workspace again and runs a job, never at the same time as an approval, a sign-off or steering. */
  change<T>(job: (snapshot: ProjectSnapshot) => Promise<T>): Promise<T>
  /** As it was last read, with the ledger as it is now. */
  peek(): ProjectSnapshot
  /** Whether a run, a lease or the control panel has the bench. */
  isBusy(): boolean
  /** bench.yaml as it was last approved. */
  approvedBench(): string | undefined
  /** The paths of the files that the ledger has signed as evidence. */
  signedFiles(): Set<string>
  /** The last validation on the bench, if the report's words have not changed since it ended. */
  unreportedRun(): Promise<string | null>
  /** Opens a socket in `folder` that serves the agent's tools for one turn. */
  serveTools(turn: TurnContext, folder: string): Promise<ToolServer>
  /** Brings the ledger's mirror up to date. */
  publish(): Promise<void>
  changed(): void
  /** Milestones are built on the loop, so their pattern is passed in. */
  milestonePattern: PatternMaker
  /** The name of the milestone to run: the one that was typed, or the only open one. Throws if it cannot be run. */
  pickMilestone(typed: string | null): Promise<string>
}
