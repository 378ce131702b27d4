import type { Argument, Command, Option } from 'commander'
import untildify from 'untildify'

const PATH_ARGUMENTS = ['dir', 'file', 'model']
const PATH_OPTION = /<(dir|file|path)>$/

function expand(taker: Argument | Option): void {
  const add = (value: string, earlier: unknown): unknown =>
    taker.variadic ? [...((earlier as string[] | undefined) ?? []), value] : value
  const parse: typeof add = taker.parseArg ?? add
  taker.argParser((value: string, earlier: unknown) => parse(untildify(value), earlier))
}

/** Has `~` mean the home folder in each argument and option that is a path. No shell on Windows does that for us. */
export function withHomePaths(command: Command): Command {
  command.registeredArguments.filter((argument) => PATH_ARGUMENTS.includes(argument.name())).forEach(expand)
  command.options.filter(({ flags }) => PATH_OPTION.test(flags)).forEach(expand)
  command.commands.forEach(withHomePaths)
  return command
}
