// What the code checks can vouch for in a software-only project, where no operator looks before VALIDATED.
import { backing, describeSkipped, describeWeakening, WEAKENED_TITLE } from '../../../shared/model/code-checks'
import type { CodeCheckResult } from '../../../shared/model/loop'
import type { HumanRequest } from '../../workspace/edit'
import { isTestCheck } from '../built-in/tests'
import { parseConfig, readLoopFile } from '../config'
import type { LoopStore } from '../store'
import { findHollowCodeChecks } from './findings'

const request = (blocker: string, action: string): HumanRequest => ({
  known: 'Two agents in turn found the work complete, and STATE.md has every requirement as PASS.',
  blocker,
  action,
  result: 'Nothing. Start the loop again.',
  next: 'If the code checks pass and the claim is confirmed, the project is VALIDATED.',
})

/** What an agent can still do about a project that no code check has tested. */
export function missingTests({ state }: LoopStore, codeChecks: CodeCheckResult[]): string[] {
  return backing(codeChecks).length
    ? []
    : state.skippedGates.filter(({ name }) => isTestCheck(name)).map(describeSkipped)
}

/** Why code checks that pass show nothing, as a request to the operator. Null if they show something. */
export async function withoutBasis(
  root: string,
  store: LoopStore,
  codeChecks: CodeCheckResult[],
): Promise<HumanRequest | null> {
  const counted = backing(codeChecks)
  if (counted.length === 0) {
    return request(
      "No code check has built or tested the project, so nothing but the agents' word stands behind that.",
      'Put the commands that build and test the project under "gates:" in loop.yaml.',
    )
  }
  const hollow = await findHollowCodeChecks(root, parseConfig(await readLoopFile(root)).codeChecks)
  const isHollow = ({ name }: CodeCheckResult): boolean => hollow.some(({ codeCheck }) => codeCheck === name)
  if (counted.every(isHollow) || hollow.some(({ codeCheck }) => isTestCheck(codeCheck))) {
    return request(
      hollow.map(({ text }) => text).join(' '),
      'Put the real check back, or steer the agent to. If the code check is not needed, take it out of loop.yaml.',
    )
  }
  const losses = await store.watch.untoldLosses(root)
  if (losses.length === 0) return null
  return request(
    `The code checks pass without tests that the project had. ${losses.join(' ')}`,
    'Put them back, or steer the agent to. If they are not needed, start the loop again.',
  )
}

/** What the record of a VALIDATED has to say of the code checks, beside their results. */
export async function codeCheckCautions(root: string, store: LoopStore): Promise<string[]> {
  const weakened = (await store.watch.findings(root)).map(describeWeakening)
  return [
    ...(weakened.length ? [`${WEAKENED_TITLE}. ${weakened.join(' ')}`] : []),
    ...store.state.skippedGates.map(describeSkipped),
  ]
}
