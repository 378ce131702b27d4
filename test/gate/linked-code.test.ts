import { execFileSync } from 'node:child_process'
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { inputFiles } from '../../src/main/procedure/inputs'
import { manifestOf, takeCandidate } from '../../src/main/workspace/candidate/candidate'
import { approvedBench, device } from '../bench/workspace'
import { demand } from '../support/demand'
import { supplyOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { scratch, writeFiles } from '../support/scratch'

const git = (root, ...args) => execFileSync('git', args, { cwd: root, env: { PATH: process.env.PATH }, stdio: 'pipe' })
const link = (root, name, target) => (demand('links'), symlinkSync(target, path.join(root, name), 'junction'))
const take = (root, rules = {}, inputs = []) =>
  takeCandidate(root, { include: [], exclude: [], ...rules }, new Map(), inputs, new Map())
const covered = async (root, rules?) => [...manifestOf(await take(root, rules)).keys()]

function suite(prepare) {
  const workspace = (files = {}) => {
    const root = scratch({ 'main.py': '', ...files })
    prepare(root)
    return root
  }

  test('code behind links is covered once, through further links and cycles', async () => {
    const [root, lib, far] = [
      workspace(),
      scratch({ 'a.py': '', 'a.md': '', '__pycache__/a.pyc': '' }),
      scratch({ 'b.py': '' }),
    ]
    link(root, 'lib', lib)
    link(lib, 'far', far)
    link(far, 'back', lib)
    link(far, 'home', root)
    expect(await covered(root)).toEqual([
      'lib',
      'lib/a.py',
      'lib/far',
      'lib/far/b.py',
      'lib/far/back',
      'lib/far/home',
      'main.py',
    ])
    expect(await covered(root, { exclude: ['lib'] })).toEqual(['main.py'])
  })

  test('environments, results and second names add nothing', async () => {
    const root = workspace({ 'src/a.py': '', 'outputs/plots/a.csv': '', 'outputs/plots/tool.py': '' })
    link(root, '.venv', scratch({ 'lib/a.py': '' }))
    link(root, 'env', scratch({ 'pyvenv.cfg': '', 'lib/a.py': '' }))
    link(root, 'alias', path.join(root, 'src'))
    link(root, 'latest', path.join(root, 'outputs/plots'))
    expect((await covered(root)).filter((file) => file.includes('/'))).toEqual(['latest/tool.py', 'src/a.py'])
  })

  test('a link to a folder above the workspace is refused with the cause', async () => {
    const root = workspace()
    link(root, 'up', path.dirname(root))
    await expect(take(root)).rejects.toThrow('up links to a folder that holds the workspace')
  })

  test(...needs('names that are not UTF-8 are covered, also where they read alike', 'linux'), async () => {
    const root = workspace()
    const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')])
    mkdirSync(at('r\xe9glage'))
    const hashes = new Set([(await take(root)).hash])
    for (const text of ['5 V', '48 V']) {
      for (const name of ['\xe9.py', '\xe8.py', 'r\xe9glage/a.py']) {
        writeFileSync(at(name), text)
        hashes.add((await take(root)).hash)
      }
    }
    expect(hashes.size).toBe(7)
    renameSync(at('r\xe9glage'), at('setting'))
    expect(await covered(root)).toContain('setting/a.py')
  })
}

describe('without git', () => suite(() => {}))
describe(...needs('with git', 'git'), () => {
  suite((root) => git(root, 'init'))

  test('a link into an ignored folder covers it', async () => {
    const root = scratch({ '.gitignore': 'vendor/\n', 'vendor/v2/a.py': '' })
    git(root, 'init')
    link(root, 'driver', path.join(root, 'vendor/v2'))
    expect(await covered(root)).toContain('driver/a.py')
  })
})

test("a command's input is covered behind a link that leads out, but its interpreter is not", async () => {
  const root = scratch({ 'outputs/a.txt': '' })
  link(root, 'outputs/build', scratch({ 'fw.hex': '' }))
  link(root, '.venv', scratch({ 'bin/python': '' }))
  expect(await inputFiles(root, ['.venv/bin/python -m flash outputs/build/fw.hex'], [])).toEqual([
    'outputs/build/fw.hex',
  ])
})

test('an edit behind a link ends the approval, and the device gets nothing', async () => {
  const [psu, lib] = [await supplyOnLan(), scratch({ 'volts.py': 'V = 5' })]
  const { root, approve, run } = await approvedBench({ devices: { psu: device(psu) } })
  link(root, 'lib', lib)
  await approve()
  writeFiles(lib, { 'volts.py': 'V = 48' })
  await expect(run()).rejects.toThrow('has changed since it was approved')
  expect(psu.received).toEqual([])
})
