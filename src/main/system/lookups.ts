// Small questions to the file system. A reading of a workspace asks hundreds, and handing one to another thread takes
// many times as long as answering it. So only the thread that serves Stop, which must not wait for a disk, does that.
import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import * as later from 'node:fs/promises'
import { servesStop } from './worker'

const lookup =
  <T>(atOnce: (file: string) => T, elsewhere: (file: string) => Promise<T>) =>
  async (file: string): Promise<T> =>
    servesStop() ? elsewhere(file) : atOnce(file)

export const realpath = lookup(
  (file) => realpathSync.native(file),
  (file) => later.realpath(file),
)
export const readlink = lookup(
  (file) => readlinkSync(file),
  (file) => later.readlink(file),
)
export const readdir = lookup(
  (file) => readdirSync(file),
  (file) => later.readdir(file),
)
export const lstat = lookup(
  (file) => lstatSync(file),
  (file) => later.lstat(file),
)
export const stat = lookup(
  (file) => statSync(file),
  (file) => later.stat(file),
)
