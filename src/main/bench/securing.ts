import type { Condition } from '../gate/safety'
import { afterSafeList } from '../gate/unit'
import type { Access } from './access'
import type { Broker } from './broker'
import { secureInOrder } from './ending'
import { findDeviceOf, labelOfOutput, type Output } from './outputs/output'
import type { Outputs } from './outputs/outputs'
import type { Turn } from './turn'

/** The outputs whose lists are running or due. However many endings come, each list runs once at a time. */
export class Securing {
  /** Each with when its list will have run. */
  private readonly pending = new Map<Output, Promise<void>>()
  /** The armed outputs whose board has been lost, or has turned out to be another. */
  private readonly gone = new Set<Output>()
  /** The links that a command holds, each with when it will be back. */
  private readonly leased = new Map<string, Promise<void>>()

  constructor(
    private readonly broker: Broker,
    private readonly outputs: Outputs,
    private readonly settle: (output: Output, condition: Condition) => void,
  ) {}

  has(output: Output): boolean {
    return this.pending.has(output)
  }

  /** Each settles when a list has run. With a `place`, only those of that labgrid place. */
  underWay(place?: string): Promise<void>[] {
    return [...this.pending].flatMap(([{ setup }, done]) => ((place ?? setup.place) === setup.place ? done : []))
  }

  /** Marks links as out of reach until the function that it gives is called. */
  lend(links: string[]): () => void {
    let giveBack = (): void => {}
    const back = new Promise<void>((resolve) => (giveBack = resolve))
    for (const link of links) this.leased.set(link, back)
    return () => {
      for (const link of links) this.leased.delete(link)
      giveBack()
    }
  }

  /** The board on a link may no longer be the one that was armed. */
  boardGone(link: string): void {
    for (const output of this.outputs.armedHere) if (output.link === link) this.gone.add(output)
  }

  /** `finish` is the access for finish lists, at a normal ending. The `turn` is told what was sent. */
  async run(due: Output[], finish: Access | null, turn: Turn | null): Promise<void> {
    const outputs = due.filter((output) => !this.pending.has(output))
    const leased = (output: Output): Promise<void> | null => {
      const device = findDeviceOf(output)
      return (device && this.leased.get(this.broker.wiring.linkOf(device, output.unit))) ?? null
    }
    const settled = secureInOrder(this.broker, outputs, { finish, leased }).map(({ output, secured }) => {
      const done = secured.then(({ condition, log }) => {
        this.pending.delete(output)
        if (this.outputs.isOwn(output)) turn?.logs.set(output.name, log)
        const wasGone = this.gone.delete(output)
        const { underTest } = findDeviceOf(output) ?? {}
        this.settle(output, underTest ? afterSafeList(labelOfOutput(output), output, wasGone, condition) : condition)
      })
      this.pending.set(output, done)
      return done
    })
    await Promise.all(settled)
  }
}
