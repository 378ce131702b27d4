import { readdirSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { appendRecord } from '../../src/main/workspace/editing/record'
import { resolveInside, writableInside } from '../../src/main/system/paths'
import { watchWorkspace } from '../../src/main/workspace/watch'
import { folder, put } from './support'

test('paths match in any letter case', async () => {
  const root = folder({ 'Outputs/report.md': '' })
  expect(await resolveInside(root, 'docs\\..\\outputs\\REPORT.md')).toBe(path.join(root, 'Outputs/report.md'))
  expect(await resolveInside(root, 'outputs/REPORT.md/x')).toBeNull()
  expect(await writableInside(root, 'outputs/runs/A.csv')).toBe(path.join(root, 'Outputs/runs/A.csv'))
})

test.each(['..', 'a/../../b', '/b', 'C:\\b', 'c:b', '\\\\server\\share', 'records/a.md'])(
  '%s is refused',
  async (file) => {
    const root = folder()
    symlinkSync(folder(), path.join(root, 'records'), 'junction')
    for (const find of [resolveInside, writableInside])
      await expect(find(root, file)).rejects.toMatchObject({ code: 'input' })
  },
)

test('nothing is written through a link to the outside, or to nothing', async () => {
  const other = folder()
  for (const target of [other, path.join(other, 'new')]) {
    const root = folder()
    symlinkSync(target, path.join(root, 'records'), 'junction')
    await expect(appendRecord(root, 'E', [])).rejects.toMatchObject({ code: 'input' })
  }
  expect(readdirSync(other)).toEqual([])
})

test('the watcher tells of code and Markdown, and not of caches, runs or what lies behind a link', async () => {
  const quiet = ['.git/a', 'node_modules/a', '.venv/a', 'src/__pycache__/a', 'records/ledger/a', 'outputs/runs/a']
  const files = (content) => Object.fromEntries(quiet.map((file) => [file, content]))
  const [root, other] = [folder(files('1')), folder()]
  symlinkSync(other, path.join(root, 'linked'), 'junction')
  const changed = vi.fn()
  const watcher = await watchWorkspace(root, changed)
  onTestFinished(() => watcher.close())
  put(root, files('2'))
  put(other, { 'a.py': '' })
  await sleep(500)
  expect(changed).not.toHaveBeenCalled()
  for (const file of ['src/driver.py', 'STATE.md']) {
    changed.mockClear()
    put(root, { [file]: 'x' })
    await vi.waitFor(() => expect(changed).toHaveBeenCalled(), 10_000)
  }
})
