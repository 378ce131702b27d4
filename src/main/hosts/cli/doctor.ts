import { toFailure } from '../../../shared/errors'
import { type Context, EXIT, type ExitCode } from './context'
import {
  checkAgent,
  checkCommand,
  checkConfinement,
  checkDisplay,
  checkGit,
  checkNode,
  checkStation,
  checkWindow,
} from './doctor-computer'
import { checkBench, checkHid, checkPorts, checkSerial, checkTerminal, checkUdevRule, checkUsb } from './doctor-devices'
import { type Check, failed, type Finding } from './doctor-finding'
import { checkWatching, checkWebhook } from './doctor-remote'

const CHECKS: Record<string, Check> = {
  node: checkNode,
  git: checkGit,
  command: checkCommand,
  electron: checkWindow,
  display: checkDisplay,
  serial: checkSerial,
  usb: checkUsb,
  hid: checkHid,
  terminal: checkTerminal,
  permissions: checkPorts,
  udev: checkUdevRule,
  confinement: checkConfinement,
  station: checkStation,
  bench: checkBench,
  agent: checkAgent,
  watching: checkWatching,
  webhook: checkWebhook,
}
const WIDTH = Math.max(...Object.keys(CHECKS).map(({ length }) => length))
const MARKS = { ok: 'ok  ', warning: 'note', failed: 'FAIL' }

function describe({ name, status, detail, fix }: Finding & { name: string }): string[] {
  const head = `${MARKS[status]}  ${name.padEnd(WIDTH)}  `
  return [head + detail, ...(fix ? [`${' '.repeat(head.length)}Fix: ${fix}`] : [])]
}

/** It opens no device, and runs nothing of the workspace's, nor any agent. */
export async function doctor(context: Context): Promise<ExitCode> {
  const checks: (Finding & { name: string })[] = []
  for (const [name, check] of Object.entries(CHECKS)) {
    const found = await check(context).catch((error: unknown) => failed(toFailure(error)))
    checks.push(...[found].flat().map((finding) => ({ name, ...finding })))
  }
  const count = (status: Finding['status']): number => checks.filter((check) => check.status === status).length
  const ok = count('failed') === 0
  const summary = ok ? 'Benchgate can run here.' : `Failed checks: ${count('failed')}.`
  const notes = count('warning') ? ' A note names something that it will do without.' : ''
  context.terminal.result({ ok, checks }, [...checks.flatMap(describe), '', summary + notes])
  return ok ? EXIT.good : EXIT.notPassed
}
