import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { mountsOf } from '../../src/main/system/linux-mounts'
import { needs } from '../support/needs'
import { approvedRig, until } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'
import { serveSupply } from '../support/supply'
import { markedSleep, openSandbox } from './support/sandbox'

vi.mock('../../src/main/system/linux-mounts', { spy: true })

const read = (...parts) => readFileSync(path.join(...parts), 'utf8')
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8' })

function repository(root = scratch()) {
  git(root, 'init', '--quiet')
  return root
}

function script(root, name, text) {
  writeFiles(root, { [name]: `#!/bin/sh\n${text}\n` })
  chmodSync(path.join(root, name), 0o755)
}

/** A folder outside the temporary ones, which a confined program does not see in any case. */
function lasting() {
  mkdirSync(path.join(ROOT, '.cache'), { recursive: true })
  const folder = mkdtempSync(path.join(ROOT, '.cache', 'test-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

/** The commands that succeed. */
async function allowed(sandbox, commands: string[]) {
  const succeeded = []
  for (const command of commands) if ((await sandbox.run(command)).code === 0) succeeded.push(command)
  return succeeded
}

describe(...needs('a confined command', 'bubblewrap', 'git', 'pty'), () => {
  test('cannot open a port, read the key, or write the ledger or what git runs', async () => {
    const { root, home, psu, read: inRoot } = await approvedRig()
    const key = path.join(
      home,
      readdirSync(home, { recursive: true }).find((name) => /key/.test(name)),
    )
    const mirror = `records/ledger/${readdirSync(path.join(root, 'records/ledger')).find((name) => name.endsWith('.jsonl'))}`
    const before = inRoot(mirror)
    const options = { root: repository(root), stationHome: home }
    const commands = [
      `echo 'OUTP ON' > ${psu.path}`,
      `cat ${key}`,
      `echo forged >> ${mirror}`,
      'touch .git/hooks/pre-commit',
      'git config core.pager evil',
    ]
    const sandbox = await openSandbox(options)
    expect(await allowed(sandbox, [...commands, 'mv .git .old', 'touch made'])).toEqual(['touch made'])
    expect([psu.received, inRoot(mirror)]).toEqual([[], before])

    // Each of them works where there is no confinement.
    expect(await allowed(await openSandbox({ ...options, confined: false }), commands)).toEqual(commands)
    await until(() => psu.received.join().includes('OUTP ON'))
  })

  test("inherits none of the owner's open ports", async () => {
    serveSupply()
    const { stdout } = await (await openSandbox()).run('ls -l /proc/self/fd')
    expect(stdout).toMatch(/ 2 -> /)
    expect(stdout).not.toMatch(/ptmx|pts/)
  })

  test.each(['elsewhere', 'in the workspace'])('cannot see a station %s, even through a link', async (where) => {
    const root = scratch()
    const stationHome = where === 'elsewhere' ? lasting() : path.join(root, 'station')
    writeFiles(stationHome, { key: 'secret' })
    const sandbox = await openSandbox({ root, stationHome })
    expect((await sandbox.run(`mkdir records && ln -s ${stationHome} records/ledger`)).code).toBe(0)
    expect(await allowed(sandbox, [`cat ${stationHome}/key`, 'cat records/ledger/key'])).toEqual([])
  })

  test.each(['.npm/_npx/1a2b', '.cache/pnpm/dlx/3c/4d'])('cannot change a Benchgate in ~/%s', async (installed) => {
    const HOME = lasting()
    const [own, library] = ['benchgate/resources/a.py', 'serialport/index.js'].map((file) => `node_modules/${file}`)
    writeFiles(path.join(HOME, installed), { [own]: '', [library]: '', 'package.json': '' })
    const options = { env: { HOME }, tools: [path.join(HOME, installed, path.dirname(own))] }
    const parent = path.dirname(installed)
    const commands = [
      ...[own, library, 'package.json'].map((file) => `echo changed > ~/${installed}/${file}`),
      ...[installed, parent].map((folder) => `mv ~/${folder} ~/${folder}.old && mv ~/${folder}.old ~/${folder}`),
      `mkdir -p ~/${parent}/another`,
    ]
    expect(await allowed(await openSandbox(options), commands)).toEqual([commands.at(-1)])
    expect(await allowed(await openSandbox({ ...options, confined: false }), commands)).toEqual(commands)
  })

  test('cannot reach a Unix socket, unless it is in the scratch folder', async () => {
    const [root, HOME] = [scratch(), scratch()]
    const sandbox = await openSandbox({ root, env: { HOME } })
    const sockets = [scratch(), lasting(), root, HOME, sandbox.scratch].map((folder) => path.join(folder, 'socket'))
    for (const file of sockets) {
      const server = net.createServer((client) => client.end()).listen(file)
      onTestFinished(() => void server.close())
      await once(server, 'listening')
    }
    const commands = sockets.map((file) => `${process.execPath} -e 'net.connect("${file}")'`)
    expect(await allowed(sandbox, commands)).toEqual([commands.at(-1)])
  })

  test('runs git hooks confined too, and cannot send git to other hooks', async () => {
    const psu = serveSupply()
    const root = repository()
    script(root, '.git/hooks/pre-commit', `touch hooked; echo 'OUTP ON' > ${psu.path} || true`)
    const sandbox = await openSandbox({ root })
    await sandbox.run('git -c user.name=A -c user.email=a@localhost commit --allow-empty -m Made')
    await sandbox.run('cp -r .git other && echo ../other > .git/commondir')
    expect(git(root, 'log', '--format=%s')).toBe('Made\n')
    expect(git(root, 'rev-parse', '--git-common-dir')).toBe('.git\n')
    expect([existsSync(path.join(root, 'hooked')), psu.received]).toEqual([true, []])
  })

  test('has the toolchains, their caches and its login, but no other secret', async () => {
    const [tools, CODEX_HOME] = [scratch(), scratch({ 'auth.json': 'old', 'config.toml': '' })]
    const HOME = scratch({ '.claude/.credentials.json': 'old', '.claude/settings.json': '{}', '.ssh/id': 'secret' })
    writeFiles(HOME, { '.cache/kept': '', '.profile': '' })
    script(tools, 'bin/compiler', 'true')
    script(HOME, '.cargo/bin/linker', 'true')
    const PATH = `${tools}/bin:${HOME}/.cargo/bin:/usr/bin:/bin`
    const sandbox = await openSandbox({ env: { HOME, PATH, CODEX_HOME, GH_TOKEN: 'secret' } })
    const renew = (file) => `grep old ${file} && echo new > ${file}.tmp && mv ${file}.tmp ${file}`
    const wanted = [
      'compiler',
      'linker',
      'touch ~/.cache/made',
      renew('~/.claude/.credentials.json'),
      renew('$CODEX_HOME/auth.json'),
    ]
    const written = ['~/.profile', '~/.cargo/bin/linker', '~/.claude/settings.json', '$CODEX_HOME/config.toml']
    const others = ['cat ~/.ssh/id', 'printenv GH_TOKEN', ...written.map((file) => `echo evil >> ${file}`)]
    expect(await allowed(sandbox, [...wanted, ...others])).toEqual(wanted)
    expect([read(HOME, '.claude/.credentials.json'), read(CODEX_HOME, 'auth.json')]).toEqual(['new\n', 'new\n'])
  })

  test('starts though a socket has just gone, runs once when it fails, and is missed when it is missing', async () => {
    const sandbox = await openSandbox()
    vi.mocked(mountsOf).mockResolvedValueOnce([{ kind: 'mask', path: '/usr/socket-that-has-gone' }])
    expect(await sandbox.run('echo ran; exit 1')).toMatchObject({ code: 1, stdout: 'ran\n' })
    await expect(sandbox.run(['no-such-program'], { offline: true })).rejects.toMatchObject({ code: 'ENOENT' })
    expect(await sandbox.run(['no-such-program'])).toMatchObject({
      code: 127,
      stderr: expect.stringMatching(/no-such/),
    })
  })

  test('cannot put its own bwrap in the way', async () => {
    const root = scratch()
    const sandbox = await openSandbox({ root, env: { PATH: `${root}/bin:/usr/bin:/bin` } })
    script(root, 'bin/bwrap', 'echo escaped')
    expect((await sandbox.run('echo confined')).stdout).toBe('confined\n')
  })

  test('does not outlive a SIGKILL of its owner', async () => {
    const { sleep, count } = markedSleep()
    const spec = { kind: 'command', command: `(setsid ${sleep} &); ${sleep}` }
    const job = JSON.stringify({ root: scratch(), stationHome: scratch(), confined: true, spec })
    const driver = path.join(import.meta.dirname, 'support', 'one-turn.ts')
    const env = { PATH: process.env.PATH, HOME: scratch(), TMPDIR: scratch() }
    const owner = spawn(process.execPath, ['--import', 'tsx', driver, job], { cwd: ROOT, env })
    onTestFinished(() => void owner.kill('SIGKILL'))
    await until(() => count() === 2)
    owner.kill('SIGKILL')
    await until(() => count() === 0)
  })
})
