import { chmodSync, existsSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { describeEnvironment, ENVIRONMENT_CHARS } from '../../src/main/loop/environment'
import { listingOf } from '../../src/main/loop/environment/files'
import { librariesIn, readProbe } from '../../src/main/loop/environment/python'
import { Sandbox } from '../../src/main/loop/sandbox'
import { needs } from '../support/needs'
import { cleanEnvironment, softwareProject } from './support'

async function sandboxOf({ root, home }, env) {
  const sandbox = await Sandbox.open({ root, stationHome: home, env: { ...cleanEnvironment(), ...env } })
  onTestFinished(() => sandbox.close())
  const describe = async () => (await describeEnvironment(sandbox, root, new AbortController().signal)).join('\n')
  return { sandbox, describe }
}

test('a listing names every file of a small project, and counts what it leaves out of a large one', () => {
  expect(listingOf(['src/b.py', 'a\nb', 'src/io/c.py', 'src/a.py'])).toBe('./: a?b\nsrc/: a.py, b.py\nsrc/io/: c.py')
  const data = Array.from({ length: 5000 }, (_, at) => `data/${at}/trace.csv`)
  expect(listingOf([...data, 'src/a.py', 'PROJECT.md'])).toMatch(
    /^\.\/: PROJECT.md\nsrc\/: a.py\ndata\/: .* and 4992 more$/,
  )
  expect(listingOf(data.map((file) => file.slice(5)))).toMatch(/\nand \d+ more folders$/)
})

test("Python's libraries are known by the names that pip and Debian give their folders", () => {
  const names = [
    'pyserial-3.5.dist-info',
    'PyVISA_py-0.7.2.dist-info',
    'PyVISA-1.11.3-py3.11.egg-info',
    'pyusb.egg-info',
  ]
  expect(librariesIn([...names, 'six-1.0.dist-info', 'pytest'])).toEqual({
    pyserial: '3.5',
    'pyvisa-py': '0.7.2',
    pyvisa: '1.11.3',
    pyusb: '',
  })
  expect(
    readProbe('python', 'Python was not found; run without arguments to install from the Microsoft Store'),
  ).toBeNull()
})

test(...needs("the environment is read once, and none of the workspace's code is run for it", 'pyserial'), async () => {
  const trap = "open('ran', 'w')"
  const project = softwareProject({
    'os.py': trap,
    'pyproject.toml': '',
    '.gitignore': '.venv/\n',
    '.github/workflows/ci.yml': '',
    '.venv/pyvenv.cfg': 'home = /usr/bin\r\nversion_info = 3.12.4.final.0\r\n',
    '.venv/lib/python3.12/site-packages/pyserial-3.5.dist-info/METADATA': '',
    '.venv/bin/python': '#!/bin/sh\ntouch ran\n',
  })
  chmodSync(path.join(project.root, '.venv/bin/python'), 0o755)
  const PYTHONPATH = path.join(project.root, 'lib')
  project.write({ 'lib/PyVISA-9.8.dist-info/METADATA': '' })
  const { sandbox, describe } = await sandboxOf(project, { PYTHONPATH })
  const text = await describe()
  expect(text).toMatch(/`python3?` is Python 3\.\d+\.\d+\. It has .*pyvisa 9\.8/)
  expect(text).toContain('`.venv/bin/python` is Python 3.12.4. It has pyserial 3.5. It lacks pyvisa, pytest, pip.')
  expect(text).toMatch(
    /\d processors[^]*node \d+\.\d+\.\d+[^]*files: pyproject.toml[^]*CI set-up: \.github\/workflows\/ci\.yml/,
  )
  expect(text).toMatch(/Branch: main\n\w+ Begin\nNot committed: \?\? lib\/\n[^]*records\/: RECORDS.md/)
  expect(existsSync(path.join(project.root, 'ran'))).toBe(false)

  const runs = vi.spyOn(sandbox, 'run')
  const long = Array.from({ length: 150 }, (_, at) => [
    `${'`'.repeat(100)}${at}/requirements${'x'.repeat(200)}.txt`,
    '',
  ])
  project.write(Object.fromEntries(long))
  expect((await describe()).length).toBeLessThan(ENVIRONMENT_CHARS)
  expect(runs.mock.calls.map(([[program]]) => program)).toEqual(['git', 'git'])
})
