import path from 'node:path'
import { z } from 'zod'
import type { AgentRequest, CodeCheckResult, LoopRun, LoopSettings } from '../../shared/model/loop'
import { PHASES } from '../../shared/model/workspace'
import type { Site } from '../station/station'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import { coalesced } from '../system/time'
import type { InFlightUndo } from '../workspace/edit'
import { CodeCheckWatch } from './weakening/watch'

const ours = <T>(): z.ZodType<T | null> => z.custom<T>().nullable().default(null)

const schema = z.object({
  version: VERSION_1,
  /** Once a project has had hardware, only the operator can say that it has none. */
  hardware: z.boolean().default(false),
  run: ours<LoopRun>(),
  /** The settings that the run was given on top of loop.yaml. */
  overrides: ours<LoopSettings>(),
  /** Where each iteration under way works, by its number. Null is the workspace itself. */
  checkouts: z.record(z.string(), z.string().nullable()).default({}),
  request: ours<AgentRequest>(),
  inFlight: ours<InFlightUndo>(),
  /** The paths that the loop left uncommitted; `all` while it works. */
  leftover: z.union([z.literal('all'), z.array(z.string())]).default([]),
  /** The phase that BLOCKED took the place of. */
  resumePhase: z.enum(PHASES).nullable().default(null),
  /** The candidate whose completion was last confirmed. */
  confirmed: z.string().nullable().default(null),
  /** The objective, requirements and code checks that it was confirmed against, as a hash. */
  terms: z.string().nullable().default(null),
  /** The H records that appeared during an agent's turn. They are applied, but cannot change a requirement. */
  unwitnessed: z.array(z.string()).default([]),
  /** A claim of completion by an agent that the user runs by hand, which another session has to confirm. */
  claim: z.object({ session: z.string(), candidate: z.string() }).nullable().default(null),
  /** The code checks that failed when they were last run in the workspace itself. */
  failingGates: z.array(z.string()).optional(),
  /** The built-in code checks that had nothing to go on when they were last run there. */
  skippedGates: z.array(z.object({ name: z.string(), command: z.string(), why: z.string() })).default([]),
  /** The coverage in percent when it was first measured, by code check. A project is not asked for more than it had. */
  firstCoverage: z.record(z.string(), z.number()).default({}),
  /** The branch with a copy of the work that is not committed. */
  keptBranch: z.string().nullable().default(null),
  /** The approval under which the operator stopped an agent at the bench. */
  stoppedGrant: z.string().nullable().default(null),
  /** The run on the bench that an agent was last sent to revise the report for. */
  reportedRun: z.string().nullable().default(null),
  /** What each pattern needs to resume, by its name. */
  patterns: z.record(z.string(), z.unknown()).default({}),
})
export type LoopState = z.infer<typeof schema>

/** The loop's own state. It is in the station, where no agent can write. */
export class LoopStore {
  readonly watch: CodeCheckWatch

  private constructor(
    readonly folder: string,
    readonly state: LoopState,
  ) {
    this.watch = new CodeCheckWatch(folder)
  }

  static async open({ store }: Site): Promise<LoopStore> {
    const folder = path.join(store, 'loop')
    const state = await readStored(path.join(folder, 'state.json'), schema)
    return new LoopStore(folder, state ?? schema.parse({ version: 1 }))
  }

  /** Release 0.1.0 kept no list, so its last results stand for one. */
  get failingCodeChecks(): string[] {
    const { failingGates: failingCodeChecks, run } = this.state
    const last =
      run?.pattern === 'sequential' ? run.iterations.findLast(({ gates: codeChecks }) => codeChecks.length)?.gates : []
    return failingCodeChecks ?? (last ?? []).flatMap(({ name, passed }) => (passed ? [] : name))
  }

  /** `names` are the code checks that were run, if not all of them were. */
  async noteCodeChecks(results: CodeCheckResult[], names?: string[]): Promise<CodeCheckResult[]> {
    const others = names ? this.failingCodeChecks.filter((name) => !names.includes(name)) : []
    this.state.failingGates = [...others, ...results.flatMap(({ name, passed }) => (passed ? [] : name))]
    await this.save()
    return results
  }

  readonly save = coalesced(() => writeStored(path.join(this.folder, 'state.json'), this.state))
}
