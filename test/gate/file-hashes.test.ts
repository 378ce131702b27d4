import fs from 'node:fs'
import path from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { isOnLocalDisk } from '../../src/main/system/stamps'
import { takeCandidate } from '../../src/main/workspace/candidate/candidate'
import { withHashes } from '../../src/main/workspace/candidate/hashes'
import { scratch } from '../support/scratch'

/** `seen` turns what the real file system says of a file into what another would say. */
const disk = vi.hoisted(() => ({ seen: null, type: null, real: null, read: [] }))

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>()
  const native = (file) => disk.real ?? real.realpathSync.native(file)
  const realpathSync = Object.assign((file) => real.realpathSync(file), { native })
  const statfsSync = (file) => ({ type: real.statSync(file).isFile() ? disk.type : 0xef53 })
  const lstatSync = (file) => disk.seen(real.lstatSync(file))
  return { ...real, realpathSync, statfsSync, lstatSync }
})
vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof fs.promises>()
  return { ...real, lstat: async (file) => disk.seen(await real.lstat(file)) }
})
vi.mock('../../src/main/system/content', async (original) => {
  const real = await original<typeof import('../../src/main/system/content')>()
  return { ...real, hashFile: (file, size) => (disk.read.push(path.basename(String(file))), real.hashFile(file, size)) }
})

/** Times are given a fraction, so that the tests do not depend on this computer's file system having one. */
const fine = (stats) => Object.assign(stats, { ctimeMs: stats.ctimeMs + (Number.isInteger(stats.ctimeMs) ? 0.5 : 0) })
const EXT4 = 0xef53
const ALL = ['data.bin', 'driver.py']

beforeEach(() => {
  Object.assign(disk, { seen: fine, type: EXT4, real: null })
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 })
})
afterEach(() => void vi.useRealTimers())

const RULES = { include: [], exclude: [] }

function project() {
  const [root, store] = [scratch(), scratch()]
  const site = { root, identity: root, store }
  const driver = path.join(root, 'driver.py')
  /** Always of one size, and with one modification time. It waits until the file system's clock has moved. */
  const write = (text, file = driver) => {
    const before = fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs
    do {
      fs.writeFileSync(file, text)
      fs.utimesSync(file, 1000, 1000)
    } while (fs.statSync(file).ctimeMs === before)
  }
  write('volts = 3')
  fs.writeFileSync(path.join(root, 'data.bin'), Buffer.alloc(2 ** 20))
  const take = (hashes?) => takeCandidate(root, RULES, new Map(), [], new Map(), hashes)
  /** Gives the files that were read, after checking the hash against a reading that remembers nothing. */
  const look = async (onlyShows = true, as = site) => {
    const { hash } = await take()
    disk.read = []
    expect((await withHashes(as, onlyShows, take)).hash).toBe(hash)
    return disk.read.sort()
  }
  return { root, site, driver, write, look, stored: path.join(store, 'cache', 'file-hashes.bin') }
}

describe.each([
  ['a command that shows', true],
  ['the owner', false],
])('%s', (_, onlyShows) => {
  test('reads only what has changed, however it was changed', async () => {
    const { root, driver, write, look } = project()
    expect(await look(onlyShows)).toEqual(ALL)
    expect(await look(onlyShows)).toEqual([])

    write('volts = 9')
    expect(await look(onlyShows)).toEqual(['driver.py'])
    write('volts = 8', `${driver}.new`)
    fs.renameSync(`${driver}.new`, driver)
    expect(await look(onlyShows)).toEqual(['driver.py'])
    write('volts = 7', path.join(root, 'more.py'))
    expect(await look(onlyShows)).toEqual(['more.py'])
    fs.rmSync(driver)
    expect(await look(onlyShows)).toEqual([])
  })

  test('tells apart two folders that were written in one tick, and then swapped', async () => {
    const { root, write, look } = project()
    disk.seen = (stats) => Object.assign(stats, { ctimeMs: 5000.5 })
    for (const name of ['lib', 'old']) {
      fs.mkdirSync(path.join(root, name))
      write(`name = ${name}`, path.join(root, name, 'psu.py'))
    }
    await look(onlyShows)
    for (const [from, to] of ['lib x', 'old lib', 'x old'].map((pair) => pair.split(' ')))
      fs.renameSync(path.join(root, from), path.join(root, to))
    expect(await look(onlyShows)).toEqual(['psu.py', 'psu.py'])
  })

  test.each([
    ['in the same tick', 0],
    ['by a clock that is ahead', -60_000],
  ])('remembers nothing of a file that was written %s', async (_, ageMs) => {
    const { write, look } = project()
    disk.seen = (stats) => Object.assign(stats, { ctimeMs: Date.now() - ageMs + 0.5 })
    await look(onlyShows)
    write('volts = 9')
    expect(await look(onlyShows)).toEqual(ALL)
  })

  // On each of these, the change leaves the stamp as it was.
  test.each([
    ['FAT', { seen: (stats) => Object.assign(stats, { ctimeMs: stats.mtimeMs - (stats.mtimeMs % 2000) }) }],
    ['a drive with no inodes', { seen: (stats) => Object.assign(stats, { ctimeMs: 5000.5, ino: 0 }) }],
    [
      'a share',
      { seen: (stats) => Object.assign(stats, { ctimeMs: 5000.5 }), type: 0x6969, real: '\\\\server\\lab\\x' },
    ],
  ])('reads the files again on %s', async (_, kind) => {
    const { write, look } = project()
    Object.assign(disk, kind)
    await look(onlyShows)
    write('volts = 9')
    expect(await look(onlyShows)).toEqual(ALL)
  })
})

test('the owner goes by no stored hash, and corrects one that is wrong', async () => {
  const { site, write, look } = project()
  disk.seen = (stats) => Object.assign(stats, { ctimeMs: 5000.5 })
  await withHashes(site, true, (hashes) => takeCandidate(site.root, RULES, new Map(), [], new Map(), hashes))
  write('volts = 9')
  expect(await look(false)).toEqual(ALL)
  expect(await look(true)).toEqual([])
})

test("a damaged file of hashes, or another folder's, is not used", async () => {
  const { site, look, stored } = project()
  await look()
  const sound = fs.readFileSync(stored)
  const flipped = (at) => sound.map((byte, index) => (index === at ? byte ^ 1 : byte))
  for (const bytes of [sound.subarray(0, -1), Buffer.alloc(0), flipped(0), flipped(120), flipped(sound.length - 9)]) {
    fs.writeFileSync(stored, bytes)
    expect(await look()).toEqual(ALL)
    expect(await look()).toEqual([])
  }
  expect(await look(true, { ...site, root: `${site.root}-copy` })).toEqual(ALL)
})

test('on Windows, a share is known by its real path', () => {
  const known = (real) => ((disk.real = real), isOnLocalDisk('Z:\\driver.py', 'win32'))
  expect([known('\\\\server\\lab\\driver.py'), known('D:\\lab\\driver.py')]).toEqual([false, true])
})
