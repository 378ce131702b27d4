import { createHash } from 'node:crypto'
import { mkdir, readFile, rename } from 'node:fs/promises'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import writeFileAtomic from 'write-file-atomic'

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | null)?.code ?? '')
}

/** Settles to null where the file or folder is not there. */
export async function ifPresent<T>(access: Promise<T>): Promise<T | null> {
  try {
    return await access
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null
    throw error
  }
}

/** A UTF-8 file's text without its byte order mark, or null when there is no such file. */
export async function readText(file: string): Promise<string | null> {
  const bytes = await ifPresent(readFile(file))
  return bytes && new TextDecoder().decode(bytes)
}

/** The waits between retries on Windows. They add up to 2.5 s. */
const HELD_WAITS_MS = [10, 20, 40, 80, 160, 320, 640, 1280]

/** Windows refuses to move or replace a file while a reader, a virus scanner or a sync client has it open. */
export async function onceFree(change: () => Promise<void>, system: string = process.platform): Promise<void> {
  for (const waitMs of system === 'win32' ? HELD_WAITS_MS : []) {
    try {
      return await change()
    } catch (error) {
      if (!hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error
      await sleep(waitMs)
    }
  }
  return change()
}

export const move = (from: string, to: string): Promise<void> => onceFree(() => rename(from, to))

/** Replaces a file in one step, on disk before it settles, making its folder if need be. */
export async function writeAtomic(file: string, data: string | Buffer, mode?: number): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true })
  await onceFree(() => writeFileAtomic(file, data, { mode }))
}

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex')
}
