import type { ReferenceTopic } from '../../../shared/model/agent'
import { referenceOn } from '../../app/reference/reference'
import { type Context, EXIT, type ExitCode } from './context'

export async function reference({ terminal, resources }: Context, topic: ReferenceTopic): Promise<ExitCode> {
  const found = await referenceOn(topic, resources)
  terminal.result(found, [...found.advice, '', 'Keys:', ...found.keys.map((line) => `  ${line}`), '', found.manual])
  return EXIT.good
}
