import { existsSync } from 'node:fs'
import type { Socket } from 'node:net'
import { argvOf } from './command'
import { detach, spawn } from './spawn'

/** Keeps the computer from sleeping until the function that it gives is called. */
export type StayAwake = () => () => void

/** No inhibitor is started for work that ends sooner than this. */
const DELAY_MS = 1000
const UNTIL_END_OF_INPUT = ['/bin/sh', '-c', 'read line']
const SYSTEMD_INHIBIT = ['/usr/bin/systemd-inhibit', '/run/current-system/sw/bin/systemd-inhibit']
/** The flags are ES_CONTINUOUS and ES_SYSTEM_REQUIRED. */
const EXECUTION_STATE = `$api = '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
$null = (Add-Type -MemberDefinition $api -Name Power -Namespace Benchgate -PassThru)::SetThreadExecutionState(2147483649)
$null = [Console]::In.ReadLine()`

/** The system's sleep inhibitor. It exits when its input closes, so it never outlives this process. */
function systemInhibitor(): string[] | null {
  if (process.platform === 'win32') return argvOf(EXECUTION_STATE)
  if (process.platform === 'darwin') return ['/usr/bin/caffeinate', '-i', ...UNTIL_END_OF_INPUT]
  // sd_booted(3)
  const program = existsSync('/run/systemd/system') && SYSTEMD_INHIBIT.find((file) => existsSync(file))
  return program
    ? [program, '--what=sleep', '--who=Benchgate', '--why=The bench is in use', ...UNTIL_END_OF_INPUT]
    : null
}

export function inhibitSleep(argv: string[] | null = systemInhibitor()): () => void {
  if (!argv) return () => {}
  let input: Socket | undefined
  const timer = setTimeout(() => {
    const stdio = ['pipe', 'ignore', 'ignore'] as const
    // PowerShell does not start without a console, which a detached process lacks.
    const child = process.platform === 'win32' ? spawn(argv, { stdio: [...stdio] }) : detach(argv, [...stdio])
    // If the inhibitor cannot start, the work goes on without it.
    child.on('error', () => {}).unref()
    input = (child.stdin as Socket | null)?.unref()
  }, DELAY_MS).unref()
  return () => {
    clearTimeout(timer)
    input?.destroy()
  }
}
