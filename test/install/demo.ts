import { mkdirSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import * as pty from '@lydell/node-pty'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { execa } from 'execa'
import { expect, onTestFinished, vi } from 'vitest'
import { scratch } from '../support/scratch'

const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 })

/** A new user's: the system's programs, an empty home, and nothing of the checkout's. */
export function cleanEnvironmentIn(folder: string): Record<string, string> {
  const [home, temporary] = [path.join(folder, 'home'), scratch()]
  mkdirSync(home)
  const folders = process.env.PATH.split(path.delimiter).filter((each) => !each.includes('node_modules'))
  const env = { PATH: folders.join(path.delimiter), HOME: home, TMPDIR: temporary }
  if (process.platform !== 'win32') return env
  const { SystemRoot, ComSpec, PATHEXT } = process.env
  return { ...env, SystemRoot, ComSpec, PATHEXT, USERPROFILE: home, LOCALAPPDATA: home, APPDATA: home, TEMP: temporary }
}

/** What a new user does with an installed command. */
export async function runTheDemo([program, ...first]: string[], cwd: string, env: Record<string, string>) {
  const start = (...args: string[]) =>
    execa(program, [...first, ...args], { cwd, env, extendEnv: false, reject: false })

  const { checks } = JSON.parse((await start('doctor', '--json')).stdout)
  const found = Object.fromEntries(checks.map((check) => [check.name, check]))
  for (const name of ['serial', 'usb', 'hid', 'terminal', 'station'])
    expect(found[name]).toMatchObject({ status: 'ok' })
  expect(found.electron.fix).toMatch(/^node ".*electron.install\.js"$/)

  const served = start('--demo')
  onTestFinished(() => void served.kill('SIGKILL'))
  let printed = ''
  served.stdout.on('data', (bytes) => (printed += bytes))
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\S+(?=\n)/.exec(printed))
  expect(printed).toContain('No window (no Electron runtime)')
  const page = await (await fetch(url)).text()
  const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, name]) => new URL(name, url))
  expect(assets.length).toBeGreaterThan(1)
  for (const asset of assets) expect((await fetch(asset)).status).toBe(200)

  const copy = readdirSync(env.TMPDIR).find((name) => /^benchgate-\w{6}$/.test(name))
  const demo = path.join(env.TMPDIR, copy, 'demo')

  /** Types each answer once its question is on the screen. */
  async function converse(args: string[], answers: [RegExp, string][]) {
    const terminal = pty.spawn(program, [...first, ...args], { cwd: demo, env, cols: 200 })
    let screen = ''
    let code: number | undefined
    terminal.onData((text) => (screen += stripVTControlCharacters(text)))
    terminal.onExit(({ exitCode }) => (code = exitCode))
    onTestFinished(() => void (code === undefined && terminal.kill()))
    let seen = 0
    for (const [question, answer] of answers) {
      await until(() => code !== undefined || question.test(screen.slice(seen)))
      seen = screen.length
      terminal.write(`${answer}\r`)
    }
    await until(() => code !== undefined)
    expect(code, screen).toBe(0)
  }
  await converse(['approve', '--operator', 'Operator', '--allow', 'read,write,actuate'], [[/\[y\/N\]/, 'y']])
  await converse(
    ['run'],
    [
      [/Done\?/, 'y'],
      [/Done\?/, 'y'],
      [/Your reading/, '40'],
    ],
  )
  const { stdout } = await start('status', demo)
  expect(stdout).toContain('passed in simulation')
  expect(stdout).toContain('Bench: SAFE')
  expect((await start('verify', demo)).exitCode).toBe(0)

  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport({ command: program, args: [...first, 'mcp', demo], env }))
  const reply = await client.callTool({ name: 'status', arguments: {} }).finally(() => client.close())
  expect(reply.structuredContent.data.devices.map(({ name }) => name)).toEqual(['psu', 'board', 'dmm', 'log'])

  served.kill('SIGTERM')
  const { exitCode } = await served
  // Windows has no signal that a program can answer.
  if (process.platform !== 'win32') expect(exitCode).toBe(0)
}
