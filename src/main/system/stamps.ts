// A stamp is what a file system says of a file without opening it. Where it can be trusted, it changes with each write.
import { realpathSync, type Stats, statfsSync, statSync } from 'node:fs'
import os from 'node:os'

/** A file changed this recently may change again within the resolution of its timestamps. */
const SETTLED_MS = 2500

/** From Linux's `magic.h`: ext4, XFS, Btrfs, F2FS, ZFS, bcachefs, overlayfs and tmpfs. */
const LOCAL_TYPES = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0xca451a4e, 0x794c7630, 0x01021994]

export const STAMP_LENGTH = 6

export const isSettled = ({ ctimeMs }: Stats): boolean => Date.now() - ctimeMs > SETTLED_MS

/** A number cannot hold all of a large inode, as NTFS and overlayfs have them. So its low half is asked for too. */
export function stampOf(file: string | Buffer, { size, mtimeMs, ctimeMs, dev, ino }: Stats): number[] {
  const low = Number.isSafeInteger(ino) ? 0 : Number(statSync(file, { bigint: true }).ino & 0xffffffffn)
  return [size, mtimeMs, ctimeMs, dev, ino, low]
}

/** A share may answer from its client's memory, goes by another clock, and may have no change time of its own. */
export function isOnLocalDisk(file: string | Buffer, system: string = process.platform): boolean {
  // The real path of a mapped drive is that of its share.
  if (system === 'win32') return !realpathSync.native(file).startsWith('\\\\')
  const { type } = statfsSync(file)
  // macOS numbers its file systems as it loads them.
  return system === 'linux' ? LOCAL_TYPES.includes(type) : type === statfsSync(os.tmpdir()).type
}

/** Gives a test of whether any write would change a file's stamp, also one that puts its size and time back. */
export function stampJudge(): (file: string | Buffer, stats: Stats) => boolean {
  const local = new Map<number, boolean>()
  return (file, { ctimeMs, dev, ino }) => {
    // FAT and exFAT count in 10 ms at best, and give another time in place of the change time.
    if (Number.isInteger(ctimeMs) || ino === 0) return false
    if (!local.has(dev)) local.set(dev, isOnLocalDisk(file))
    return local.get(dev) === true
  }
}

/** For a file that is only ever added to or replaced. Null if it is so new that it could change and keep its stamp. */
export const settledStamp = (stats: Stats): string | null =>
  isSettled(stats) ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : null

/** It does not wait for a thread, so that ten thousand files take tens of milliseconds. */
export function settledStampOf(file: string): string | null {
  try {
    return settledStamp(statSync(file))
  } catch {
    // Reading the file then says what is wrong with it.
    return null
  }
}
