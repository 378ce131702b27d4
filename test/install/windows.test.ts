import { symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { execa } from 'execa'
import { describe, expect, test, vi } from 'vitest'
import { matches, nominate } from '../../src/main/instruments/units'
import { newAddress } from '../../src/main/system/claim'
import { onceFree } from '../../src/main/system/held'
import { onConsole, powerShellArgv, unreserved } from '../../src/main/system/windows'
import { needs, PWSH } from '../support/needs'
import { scratch } from '../support/scratch'

const scriptOf = (argv: string[]) => Buffer.from(argv.at(-1), 'base64').toString('utf16le')

test.each(['COM10', 'com10', 'COM10:', '\\\\.\\COM10', '\\\\?\\com10', '//./COM10'])(
  '%s is COM10, and not COM1',
  (path) => {
    expect(nominate({ kind: 'serial', path }, [])).toEqual({ key: 'serial path COM10' })
    expect(['COM10', 'COM1'].map((listed) => matches({ path }, { path: listed }))).toEqual([true, false])
  },
)

test("a HID device's path keeps its prefix", () => {
  const path = '\\\\?\\HID#VID_04D9&PID_A052#7&1'
  expect(nominate({ kind: 'hid', path }, [])).toEqual({ key: `hid path ${path}` })
})

test("a turn's socket is a named pipe on Windows, and fits the limit of macOS", () => {
  expect(newAddress('C:\\Temp', 'win32')).toMatch(/^\\\\\.\\pipe\\benchgate-\w+$/)
  const folder = `/private/var/folders/zz/${'x'.repeat(30)}/T/benchgate-loop-XXXXXX`
  expect(newAddress(folder, 'darwin').length).toBeLessThanOrEqual(103)
})

test('a device may be named as one of Windows is', () => {
  expect(['aux', 'COM3', 'aux2', 'psu'].map(unreserved)).toEqual(['aux_', 'COM3_', 'aux2', 'psu'])
})

test.each([
  ['win32', 'EPERM', 3],
  ['win32', 'ENOSPC', 1],
  ['linux', 'EPERM', 1],
])('on %s, a rename that twice meets %s is tried %i times', async (system, code, tries) => {
  const rename = vi
    .fn(async () => {})
    .mockRejectedValueOnce({ code })
    .mockRejectedValueOnce({ code })
  expect(await onceFree('replace', 'a.csv', rename, system).catch((error) => error.code)).toBe(
    tries === 1 ? code : undefined,
  )
  expect(rename).toHaveBeenCalledTimes(tries)
})

test('a terminal is given a whole path, a script through its interpreter, and a batch file through cmd.exe', async () => {
  const [bin, cwd] = [scratch(), scratch()]
  const [python, npm, script] = [path.join(bin, 'python.exe'), path.join(bin, 'npm.cmd'), path.join(cwd, 'flash')]
  for (const file of [python, npm]) writeFileSync(file, '', { mode: 0o755 })
  writeFileSync(script, '#!/usr/bin/env python.exe\r\n', { mode: 0o755 })
  const started = (...argv: string[]) => onConsole(argv, cwd, { Path: bin })

  expect(await started('python.exe', 'a b')).toEqual([python, ['a b']])
  expect(await started('./flash', 'a b')).toEqual([python, [script, 'a b']])
  expect(await started('npm.cmd', 'a&b', 'say "hi"', '%PATH%', 'C:\\dir\\')).toEqual([
    expect.stringMatching(/\\System32\\cmd\.exe$/),
    `/d /e:on /v:off /s /c ""${npm}" "a&b" "say ""hi""" "%%cd:~,%PATH%%cd:~,%" "C:\\dir\\\\""`,
  ])
  await expect(started('npm.cmd', 'a\nb')).rejects.toThrow('cannot hold a line break')
})

test(...needs("a Store app's alias is found, though it leads to no file", 'posix'), async () => {
  const folder = path.join(scratch({ 'WindowsApps/other.exe': '' }), 'WindowsApps')
  symlinkSync('nothing', path.join(folder, 'python.exe'))
  for (const name of ['python', 'python.exe'])
    expect(await onConsole([name, 'a'], scratch(), { Path: folder })).toEqual([path.join(folder, 'python.exe'), ['a']])
})

test('PowerShell is named by its whole path, and gets a chain in parts but anything else whole', () => {
  expect(powerShellArgv('a', 'D:\\Win')[0]).toBe('D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe')
  expect(scriptOf(powerShellArgv('a "x && y" && b\n'))).toMatch(/\na "x && y"\nif [^]*\nb\nif /)
  for (const whole of ['a && b || c', 'a && b; c', 'if ($x) { a && b }'])
    expect(scriptOf(powerShellArgv(whole))).toContain(whole)
})

describe(...needs('a command in PowerShell', 'powershell'), () => {
  function run([own, ...args]: string[]) {
    if (process.platform === 'win32') return execa(own, args, { reject: false, input: '' })
    const env = {
      PATH: process.env.PATH,
      HOME: scratch(),
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
      POWERSHELL_TELEMETRY_OPTOUT: '1',
    }
    return execa(PWSH, args, { reject: false, input: '', env, extendEnv: false })
  }

  test.each([
    ['node -p 1 && node -e "process.exit(7)" && node -p 3', 7, '1'],
    ['node -p 1\r\n\r\nnode -e "process.exit(7)"\r\nnode -p 3\r\n', 7, '1'],
    ['node -p 1 |\n  Write-Output', 0, '1'],
    ["Write-Output '25 °C'", 0, '25 °C'],
    ['no-such-program --now', 127, ''],
  ])('%j exits with %i', async (command, exitCode, stdout) => {
    expect(await run(powerShellArgv(command))).toMatchObject({ exitCode, stdout })
  })

  // PowerShell 7 no longer does what 5.1 does with a redirected standard error, so there a function does it.
  const NOISY = (code: number) =>
    process.platform === 'win32'
      ? `node -e "console.error('a warning'); process.exit(${code})" 2>&1`
      : `function Noisy { [CmdletBinding()] param() node -e 'process.exit(${code})'
$PSCmdlet.WriteError([Management.Automation.ErrorRecord]::new([Exception]::new('a warning'), 'NativeCommandError', 0, $null)) }
Noisy 2>&1`

  test.each([
    ['a warning at exit 0', NOISY(0), 0],
    ['a warning at exit 7', NOISY(7), 7],
    ["a warning, and then a cmdlet's error", `${NOISY(0)}; Get-Item no-such-file`, 1],
  ])('with %s under 2>&1, %j exits with %i', async (_, command, exitCode) => {
    expect(await run(powerShellArgv(command))).toMatchObject({ exitCode })
  })

  test('a listed program that is not there is named, and is not taken for code', async () => {
    const ended = await run((await onConsole(["it's; exit 0"], scratch(), {})).flat())
    expect(ended).toMatchObject({ exitCode: 127, stderr: "it's; exit 0 was not found." })
  })
})
