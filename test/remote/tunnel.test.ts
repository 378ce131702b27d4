import { execFileSync, spawn } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { changeWatching } from '../../src/main/station/watching'
import { watch } from '../hosts/process'
import { commandLine } from '../support/cli'
import { needs, SSHD } from '../support/needs'
import { approvedRig, POWER_ON, RAIL, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { freePort, watcher } from './support'

/** The manual's line for authorized_keys: the key opens this one port, and nothing else. */
const keyOptions = (port: number) =>
  `restrict,port-forwarding,permitopen="127.0.0.1:${port}",permitlisten="127.0.0.1:1",command="exit"`

function started(program: string, args: string[]) {
  const process_ = watch(spawn(program, args, { env: { PATH: process.env.PATH } }))
  onTestFinished(async () => {
    process_.child.kill()
    await process_.exited
  })
  return process_
}

/** An sshd on loopback with keys of its own, and a client that reads nothing of this user's. */
async function serveSsh(options: string) {
  const folder = scratch()
  const file = (name: string) => path.join(folder, name)
  for (const name of ['host', 'phone']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(name)])
  const port = await freePort()
  writeFileSync(file('authorized'), `${options} ${readFileSync(file('phone.pub'), 'utf8')}`)
  writeFileSync(file('known'), `[127.0.0.1]:${port} ${readFileSync(file('host.pub'), 'utf8')}`)
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host')}`,
    `AuthorizedKeysFile ${file('authorized')}`,
    'AuthenticationMethods publickey',
    'PidFile none',
    'StrictModes no',
  ]
  writeFileSync(file('config'), `${settings.join('\n')}\n`)
  // As root, sshd needs the empty folder that its service would have made.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 })
  await started(SSHD, ['-D', '-e', '-f', file('config')]).printed(/Server listening/)
  const own = ['BatchMode=yes', 'IdentitiesOnly=yes', 'IdentityAgent=none', `UserKnownHostsFile=${file('known')}`]
  const common = ['-F', 'none', '-p', String(port), '-i', file('phone'), ...own.flatMap((each) => ['-o', each])]
  return (flags: string[], ...command: string[]) =>
    started('ssh', [...common, ...flags, `${os.userInfo().username}@127.0.0.1`, ...command])
}

test(...needs('the SSH recipe carries the page and Stop to another port, and no more', 'ssh', 'pty'), async () => {
  const made = await approvedRig({ steps: [[...POWER_ON, RAIL, '{ wait: 10 min }']] })
  const { port } = await changeWatching(made.home, { port: await freePort() })
  const { output } = commandLine(made).start('serve', '--watch', '--json')
  const served = await until(() => output.stdout.endsWith('}\n') && JSON.parse(output.stdout))
  const ssh = await serveSsh(keyOptions(port))

  const [near, nearConsole] = [await freePort(), await freePort()]
  const tunnel = ssh([
    '-N',
    ...['-L', `${near}:127.0.0.1:${port}`],
    ...['-L', `${nearConsole}:127.0.0.1:${new URL(served.url).port}`],
  ])
  const phone = watcher(served.watch.replace(`:${port}/`, `:${near}/`))
  await made.start()
  await until(async () => (await phone.state())?.run?.latest.length)
  expect((await phone.send('/')).body).toContain('<title>Benchgate</title>')
  const byName = { host: `localhost:${near}`, origin: `http://localhost:${near}` }
  expect(JSON.parse((await phone.post('{"method":"bench.stop"}', byName)).body).value).toEqual({ state: 'SAFE' })
  expect(made.psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])

  await expect(watcher(`http://127.0.0.1:${nearConsole}/`).send('/')).rejects.toThrow()
  await tunnel.printed(/administratively prohibited/)
  const shell = ssh([], 'echo a shell')
  await shell.exited
  expect(shell.output()).not.toContain('a shell')
})
