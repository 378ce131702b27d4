// What the gates can vouch for in a software-only project, where no operator looks before VALIDATED.
import { backing, describeSkipped, describeWeakening, WEAKENED_TITLE } from '../../../shared/model/gates'
import type { GateResult } from '../../../shared/model/loop'
import type { HumanRequest } from '../../workspace/edit'
import { isTestGate } from '../built-in/tests'
import { parseConfig, readLoopFile } from '../config'
import type { LoopStore } from '../store'
import { findHollowGates } from './findings'

const request = (blocker: string, action: string): HumanRequest => ({
  known: 'Two agents in turn found the work complete, and STATE.md has every requirement as PASS.',
  blocker,
  action,
  result: 'Nothing. Start the loop again.',
  next: 'If the gates pass and the claim is confirmed, the project is VALIDATED.',
})

/** What an agent can still do about a project that no gate has tested. */
export function missingTests({ state }: LoopStore, gates: GateResult[]): string[] {
  return backing(gates).length ? [] : state.skippedGates.filter(({ name }) => isTestGate(name)).map(describeSkipped)
}

/** Why gates that pass show nothing, as a request to the operator. Null if they show something. */
export async function withoutBasis(root: string, store: LoopStore, gates: GateResult[]): Promise<HumanRequest | null> {
  const counted = backing(gates)
  if (counted.length === 0) {
    return request(
      "No gate has built or tested the project, so nothing but the agents' word stands behind that.",
      'Put the commands that build and test the project under "gates:" in loop.yaml.',
    )
  }
  const hollow = await findHollowGates(root, parseConfig(await readLoopFile(root)).gates)
  const isHollow = ({ name }: GateResult): boolean => hollow.some(({ gate }) => gate === name)
  if (counted.every(isHollow) || hollow.some(({ gate }) => isTestGate(gate))) {
    return request(
      hollow.map(({ text }) => text).join(' '),
      'Put the real check back, or steer the agent to. If the gate is not needed, take it out of loop.yaml.',
    )
  }
  const losses = await store.watch.untoldLosses(root)
  if (losses.length === 0) return null
  return request(
    `The gates pass without tests that the project had. ${losses.join(' ')}`,
    'Put them back, or steer the agent to. If they are not needed, start the loop again.',
  )
}

/** What the record of a VALIDATED has to say of the gates, beside their results. */
export async function gateCautions(root: string, store: LoopStore): Promise<string[]> {
  const weakened = (await store.watch.findings(root)).map(describeWeakening)
  return [
    ...(weakened.length ? [`${WEAKENED_TITLE}. ${weakened.join(' ')}`] : []),
    ...store.state.skippedGates.map(describeSkipped),
  ]
}
