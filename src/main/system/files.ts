import { createHash } from 'node:crypto'
import { appendFile, copyFile, type FileHandle, mkdir, open, readFile, rename, rm } from 'node:fs/promises'
import path from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { onceFree } from './held'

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

// Each of these waits for a file that another program holds for a moment.
export const readBytes = (file: string | Buffer): Promise<Buffer> => onceFree('open', file, () => readFile(file))

export const openFile = (file: string | Buffer, flags?: string): Promise<FileHandle> =>
  onceFree('open', file, () => open(file, flags))

export const append = (file: string, data: string | Buffer): Promise<void> =>
  onceFree('open', file, () => appendFile(file, data))

export const copy = (from: string, to: string): Promise<void> => onceFree('open', from, () => copyFile(from, to))

export const move = (from: string, to: string): Promise<void> => onceFree('replace', from, () => rename(from, to))

export const remove = (file: string): Promise<void> => onceFree('replace', file, () => rm(file, { force: true }))

/** A UTF-8 file's text without its byte order mark, or null when there is no such file. */
export async function readText(file: string): Promise<string | null> {
  const bytes = await ifPresent(readBytes(file))
  return bytes && new TextDecoder().decode(bytes)
}

/** Replaces a file in one step, on disk before it settles, making its folder if need be. */
export async function writeAtomic(file: string, data: string | Buffer, mode?: number): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true })
  await onceFree('replace', file, () => writeFileAtomic(file, data, { mode }))
}

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex')
}
