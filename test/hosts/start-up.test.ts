import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { inRoot } from '../../scripts/programs.js'
import { scratch } from '../support/scratch'
import { cleanEnvironment } from './process'

/** A copy of the built program, with no cache yet. */
function install() {
  const [root, home, project] = [scratch(), scratch(), scratch()]
  const main = path.join(root, 'out', 'main')
  fs.cpSync(inRoot('bin'), path.join(root, 'bin'), { recursive: true })
  fs.cpSync(inRoot('out', 'main'), main, { recursive: true, filter: (file) => path.basename(file) !== 'cache' })
  fs.writeFileSync(path.join(project, 'STATE.md'), '## Status\n\nSOFTWARE_DEVELOPMENT\n')
  const run = (env = {}, cwd = project) =>
    execFileSync(process.execPath, [path.join(root, 'bin', 'benchgate.js'), 'status', project], {
      env: { ...cleanEnvironment(home), ...env },
      cwd,
      encoding: 'utf8',
    })
  const onlyFileIn = (folder) => {
    expect(fs.readdirSync(folder)).toHaveLength(1)
    return path.join(folder, fs.readdirSync(folder)[0])
  }
  return { main, home, project, run, onlyFileIn, cache: path.join(main, 'cache') }
}

const edited = (file, from, to) => {
  const text = fs.readFileSync(file, 'latin1')
  expect(text).toContain(from)
  fs.writeFileSync(file, text.replaceAll(from, to), 'latin1')
}

test('the code cache is made once, and made again when it is damaged or the program has changed', () => {
  const { main, run, cache, onlyFileIn } = install()
  const printed = run()
  expect(printed).toContain('Phase: SOFTWARE_DEVELOPMENT')
  const file = onlyFileIn(cache)
  fs.utimesSync(file, 1, 1)
  expect(run()).toBe(printed)
  expect(fs.statSync(file).mtimeMs).toBe(1000)

  // V8 would run each of these as it is.
  edited(file, 'Phase: ', 'Fasee: ')
  expect(run()).toBe(printed)
  fs.truncateSync(file, 100_000)
  expect(run()).toBe(printed)
  expect(fs.statSync(file).size).toBeGreaterThan(100_000)
  edited(path.join(main, 'program.js'), 'Phase: ', 'Stage: ')
  expect(run()).toBe(printed.replace('Phase: ', 'Stage: '))
})

test('an install that cannot be written keeps its cache in the station, unless that is given as a relative path', () => {
  const { home, run, cache, onlyFileIn } = install()
  // Root may write any folder, but nobody can make one where a file is.
  fs.writeFileSync(cache, '')
  const printed = run({ BENCHGATE_HOME: path.basename(home) }, path.dirname(home))
  expect(fs.existsSync(path.join(home, 'code'))).toBe(false)
  expect(run({ BENCHGATE_HOME: home })).toBe(printed)
  const file = onlyFileIn(path.join(home, 'code'))
  fs.utimesSync(file, 1, 1)
  expect(run({ BENCHGATE_HOME: home })).toBe(printed)
  expect(fs.statSync(file).mtimeMs).toBe(1000)
})

test("no code is kept in another user's station, as under sudo", () => {
  const { home, project, run, cache } = install()
  fs.writeFileSync(cache, '')
  fs.writeFileSync(path.join(project, 'other-user.cjs'), 'process.getuid = () => 12345')
  expect(run({ NODE_OPTIONS: '--require ./other-user.cjs' })).toContain('Phase: ')
  expect(fs.existsSync(path.join(home, 'code'))).toBe(false)
})

test("a schema's refusal is in Benchgate's words, whichever module loads first", () => {
  const { project, run } = install()
  fs.writeFileSync(path.join(project, 'bench.yaml'), 'version: 1\ndevices: [psu]\n')
  expect(run()).toMatch(/Candidate: none\. .*it must be/)
})
