import { CommanderError } from 'commander'
import { version } from '../../../../package.json'
import { describeFailure, type ErrorCode, type Failure, toFailure } from '../../../shared/errors'
import { setWorkerScript } from '../../system/worker'
import { workerIn } from '../host'
import { defineCommands } from './commands'
import { EXIT, type ExitCode } from './context'
import { withHomePaths } from './home-paths'
import { plain, Terminal } from './terminal'

const EXITS: Record<ErrorCode, ExitCode> = {
  input: EXIT.badInput,
  refused: EXIT.refused,
  busy: EXIT.refused,
  ledger: EXIT.refused,
  device: EXIT.notPassed,
  reply: EXIT.notPassed,
  stopped: EXIT.notPassed,
  internal: EXIT.notPassed,
}

function failureOf(error: unknown): Failure {
  if (!(error instanceof CommanderError)) return toFailure(error)
  return { code: 'input', message: `${error.message.replace(/^error: |\.$/g, '')}.`, next: 'See `benchgate --help`.' }
}

/** `root` is the folder that holds package.json. */
export async function main(root: string, args: string[]): Promise<never> {
  setWorkerScript(workerIn(root))
  const streams = [process.stdout, process.stderr]
  // A terminal that has gone must not end the process before the bench is safe.
  for (const stream of streams) stream.on('error', () => {})
  const terminal = new Terminal(args.includes('--json'))
  let code: ExitCode = EXIT.good
  try {
    const program = defineCommands({ root, version }, terminal, (given) => (code = given))
    await withHomePaths(program).parseAsync(args, { from: 'user' })
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) {
      const failure = failureOf(error)
      terminal.result({ error: failure }, [])
      process.stderr.write(`${plain(describeFailure(failure))}\n`)
      code = EXITS[failure.code]
    }
  }
  await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))))
  process.exit(code)
}
