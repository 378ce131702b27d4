import path from 'node:path'
import { call } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import { openHome, Station } from '../../station/station'
import { changeWatching } from '../../station/watching'
import { openBackend } from '../backend'
import { launchWindow } from '../electron/launch'
import type { BackendOptions } from '../host'
import { onProcessEnd } from '../process-end'
import { serve } from '../web/serve'
import { isTroubled } from '../../gate/safety'
import { type Context, describeBench, EXIT, type ExitCode } from './context'
import { describeAddress } from './remote'

export interface ConsoleOptions {
  demo?: boolean
  port?: string
  /** Switches the watching address on, as the console's own switch does. */
  watch?: boolean
}

async function serveConsole(
  { installation, terminal }: Context,
  start: BackendOptions['start'],
  port: string = '0',
): Promise<ExitCode> {
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) {
    throw new BenchError('input', `"${port}" is not a port.`, 'Give a number up to 65535.')
  }
  const backend = await openBackend({ installation, start })
  const ended = new Promise<'signal' | 'error'>((resolve) => onProcessEnd(async (cause) => resolve(cause)))
  const server = await serve(backend, { installation, port: Number(port) }).catch(async (error: unknown) => {
    await backend.close('error')
    throw error
  })
  const { watching } = (await call(backend, 'desk.state', {})).remote
  terminal.result({ url: server.url, watch: watching.url }, [
    `Open the console at ${server.url}`,
    ...describeAddress(watching),
  ])
  const cause = await ended
  const bench = await backend.close(cause)
  await server.close()
  if (bench && bench.state !== 'IDLE') terminal.say(...describeBench(bench))
  return cause === 'error' || isTroubled(bench?.state ?? null) ? EXIT.notPassed : EXIT.good
}

async function startOf(folder: string | undefined, { demo }: ConsoleOptions): Promise<BackendOptions['start']> {
  if (demo && folder) throw new BenchError('input', 'Both a folder and --demo were given.', 'Give one of them.')
  if (demo || !folder) return demo ? 'demo' : undefined
  return { folder: (await (await Station.open()).site(path.resolve(folder))).root }
}

export async function serveCommand(context: Context, options: ConsoleOptions): Promise<ExitCode> {
  if (options.watch) {
    context.terminal.refuseAgent('The watching address')
    await changeWatching(await openHome(), { on: true })
  }
  return serveConsole(context, await startOf(options.demo ? undefined : context.folder, options), options.port)
}

/** With no folder given, the console opens where it was last. */
export async function openCommand(
  context: Context,
  folder: string | undefined,
  options: ConsoleOptions,
): Promise<ExitCode> {
  const start = await startOf(folder, options)
  const launch = await launchWindow(context.installation, start === 'demo' ? ['--demo'] : start ? [start.folder] : [])
  if ('exitCode' in launch) return launch.exitCode
  context.terminal.say(
    `No window (${launch.unavailable}), so the console is served to your browser.`,
    '`benchgate doctor` says how to get a window.',
  )
  return serveConsole(context, start, options.port)
}
