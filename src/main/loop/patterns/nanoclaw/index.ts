import { BenchError, describeFailure, toFailure } from '../../../../shared/errors'
import { OUTCOME_NAMES } from '../../../../shared/loop-need'
import type { ClawReply } from '../../../../shared/model/claw'
import { describePull } from '../../../../shared/model/pulls'
import { LoopExit, type LoopEnding } from '../../ending'
import { handOff, resume } from '../../handoff'
import { commitRecords, isOwnPath } from '../../own-files'
import { loopVerdict } from '../../verdict'
import type { ActiveLoop } from '../../active-loop'
import type { Advance, Pass, Stages } from '../pattern'
import { type Command, parseCommand } from './command'
import { OperatorTask, desloppify, latestWork, openPull } from './tasks'
import { History } from './history'
import { Inbox } from './inbox'
import { keepCodeChecks } from './last-code-checks'
import { HELP, tellCodeChecks, tellIteration, tellStatus } from './replies'

/** A prompt over an inner loop. All that starts an agent goes through `pass`, and so stops for the review. */
class Claw {
  private readonly aside: OperatorTask
  /** The ending of the last command that did work. It becomes the ending of the run. */
  private last: LoopEnding | Error | null = null
  /** The code that the code checks' last results are for. */
  private candidate: string | null = null
  private exiting = false

  constructor(
    private readonly loop: ActiveLoop,
    private readonly inner: Advance,
    private readonly history: History,
    private readonly pass: Pass,
  ) {
    this.aside = new OperatorTask(loop)
  }

  async lead(inbox: Inbox): Promise<LoopEnding> {
    const { loop } = this
    while (!this.exiting) await inbox.serve((text) => this.answer(text))
    const { last } = this
    if (last instanceof Error) throw last
    if (last && last.outcome !== 'validated' && last.outcome !== 'awaiting_review') return last
    const { ending } = loopVerdict(await loop.read(), loop.run.hardware, loop.store.state.confirmed)
    return ending ?? { outcome: 'exited', reason: `The history is kept as "${loop.config.clawSession}".` }
  }

  private async answer(text: string): Promise<ClawReply> {
    const { loop, history } = this
    const { run } = loop
    const entry = await history.add(text)
    const [earlier, pulls] = [run.iterations.length, structuredClone(run.pulls ?? [])]
    const said = await this.carryOut(text).catch((error: unknown) => [
      error instanceof LoopExit ? error.message : describeFailure(toFailure(error)),
    ])
    const moved = run.pulls?.filter(
      ({ branch, state }) => !pulls.some((each) => each.branch === branch && each.state === state),
    )
    const lines = [...run.iterations.slice(earlier).flatMap(tellIteration), ...(moved ?? []).map(describePull)]
    await history.answer(entry, [...lines, ...said].join('\n'))
    return { reply: said.join('\n'), closes: this.exiting }
  }

  private async carryOut(text: string): Promise<string[]> {
    const command = parseCommand(text)
    const { loop } = this
    // The operator may have edited the code while the prompt waited.
    if ((await loop.read()).gate.candidate !== this.candidate) loop.codeChecks = null
    const earlier = loop.run.iterations.length
    try {
      return await this.obey(command)
    } catch (error) {
      // An iteration that was cut short may have changed files after the code checks ran.
      const last = loop.run.iterations.slice(earlier).at(-1)
      if (last?.status === 'interrupted' || last?.status === 'failed') loop.codeChecks = null
      throw error
    } finally {
      this.candidate = (await loop.read()).gate.candidate
      keepCodeChecks(loop, this.candidate)
    }
  }

  private async obey(command: Command): Promise<string[]> {
    const { loop } = this
    switch (command.name) {
      case 'help':
        return HELP
      case 'status':
        return tellStatus(loop, loop.host.peek())
      case 'gate':
        return tellCodeChecks(await loop.runCodeChecks(null))
      case 'exit':
        this.exiting = true
        return []
      case 'pr':
        return this.noting(() => openPull(loop))
      case 'next':
        return this.work(this.inner, command.steps)
      case 'custom':
        return this.work((snapshot) => this.aside.step(snapshot, command.task))
      case 'desloppify': {
        const files = await latestWork(loop)
        return files.length ? this.work(() => desloppify(loop, files)) : ['There is no recent code to tidy.']
      }
    }
  }

  private async noting<T>(job: () => Promise<T>): Promise<T> {
    if (this.last instanceof BenchError) this.last = null
    return job().catch((error: Error) => Promise.reject((this.last = error)))
  }

  private async work(piece: Advance, steps = 1): Promise<string[]> {
    const { loop } = this
    // If an agent changed the code during an operator's run, that run's result would be void.
    if (loop.host.isBusy())
      throw new BenchError('busy', 'The bench is in use, so no agent was started.', 'Let that end first.')
    // An operator's task reopens validated software. A hardware project in review is reopened only by steering.
    const directed = piece !== this.inner && !loop.run.hardware
    const ending = await this.noting(async () => {
      // By asking for more work, the operator states that the blocker has been removed.
      await resume(loop)
      let ending: LoopEnding | null = null
      for (let step = 0; step < steps && !ending; step++) ending = await this.pass(piece, directed)
      if (ending?.outcome === 'blocked' || ending?.outcome === 'stalled') await handOff(loop, ending)
      await commitRecords(loop, 'Wait at the prompt', isOwnPath)
      return ending
    })
    this.last = ending
    return ending ? [`${OUTCOME_NAMES[ending.outcome]}: ${ending.reason}`] : []
  }
}

export function nanoclaw(loop: ActiveLoop, inner: Advance & Stages): Advance & Stages {
  const stages: Stages = {
    prepare: async () => inner.prepare?.(),
    finish: async () => (await inner.finish?.()) ?? null,
    async lead(pass) {
      const claw = new Claw(loop, inner, await History.open(loop), pass)
      const inbox = new Inbox(loop)
      return claw.lead(inbox).finally(() => inbox.close())
    },
  }
  return Object.assign<Advance, Stages>((snapshot) => inner(snapshot), stages)
}
