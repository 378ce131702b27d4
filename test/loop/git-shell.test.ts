import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { GitShell, mayShare } from '../../src/main/loop/linux-git-shell'
import { Repo } from '../../src/main/loop/repo'
import { Sandbox } from '../../src/main/loop/sandbox'
import { runProgram } from '../../src/main/system/program'
import { cleanEnvironment } from '../hosts/process'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'

test('only a plain git command shares a sandbox', () => {
  const shares = (line: string) => mayShare(['git', '--literal-pathspecs', '-c', 'gc.auto=0', ...line.split(' ')])
  expect(['status -z', 'add --all', 'commit -m status', '-c log commit', 'log \0'].map(shares)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ])
})

describe(...needs('the shell that git commands share', 'git', 'bubblewrap'), () => {
  function openShell() {
    const cwd = scratch()
    const shell = new GitShell((argv, streams) =>
      runProgram(argv, { ...streams, cwd, env: cleanEnvironment(cwd), mounts: null }),
    )
    onTestFinished(() => shell.close())
    return shell
  }

  test('keeps each word as it is, and the output of each command apart', async () => {
    const shell = openShell()
    const word = `it's $HOME \`id\` "Ω";\n\\ *`
    const results = await Promise.all([
      shell.run(['printf', '%s', word], {}),
      shell.run(['sh', '-c', 'printf %s "$WORD" >&2; cat; exit 3'], { WORD: word }),
      shell.run(['sh', '-c', 'printf %s "$WORD"; head -c 300000 /dev/zero'], {}),
    ])
    expect(results).toEqual([
      { code: 0, stdout: word, stderr: '' },
      { code: 3, stdout: '', stderr: word },
      { code: 0, stdout: '\0'.repeat(300_000), stderr: '' },
    ])
  })

  test('gives no result for a command that did not run to its end', async () => {
    const shell = openShell()
    expect(await shell.run(['no-such-program'], {})).toBeNull()
    expect(await shell.run(['sh', '-c', 'kill -9 $$'], {})).toBeNull()
    expect(await shell.run(['sh', '-c', 'kill -9 $PPID'], {})).toBeNull()
    expect([shell.isOpen, await shell.run(['true'], {})]).toEqual([false, null])
  })

  test("confines a filter, which never shares a sandbox with what ran before an agent's turn", async () => {
    const [root, home] = [scratch({ '.gitattributes': '*.txt filter=look\n' }), scratch()]
    const stationHome = path.join(home, 'station')
    const env = cleanEnvironment(home)
    const look = 'cat ~/.ssh/key ~/station/key >> seen.log; echo ran >> seen.log; cat'
    for (const args of [
      ['init', '--quiet'],
      ['config', 'filter.look.clean', look],
    ])
      execFileSync('git', args, { cwd: root, env })
    const sandbox = await Sandbox.open({ root, stationHome, env })
    onTestFinished(() => sandbox.close())
    writeFileSync(path.join(stationHome, 'key'), 'secret')
    const repo = new Repo(sandbox)
    const before = await repo.tree()

    mkdirSync(path.join(home, '.ssh'))
    writeFileSync(path.join(home, '.ssh', 'key'), 'secret')
    await sandbox.run('echo work > a.txt', { offline: true })
    expect(await repo.changes(before, await repo.tree())).toContainEqual({ path: 'a.txt', kind: 'added' })
    expect(readFileSync(path.join(root, 'seen.log'), 'utf8')).toMatch(/^(ran\n)+$/)
  })
})
