import { copyFile, lstat, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { ifPresent } from '../system/files'
import { projectFiles } from '../workspace/candidate/files'

const MAX_COPY_BYTES = 256 * 2 ** 20

/**
 * Copies a project for an agent whose changes are thrown away, with `documents` even if git ignores them. The smallest
 * files go first, so that what is left out is data. Links are left out too.
 */
export async function copyProject(root: string, copy: string, documents: string[]): Promise<void> {
  const files = [...new Set([...documents, ...(await projectFiles(root))])]
  const entries = await Promise.all(
    files.map(async (file) => ({ file, entry: await ifPresent(lstat(path.join(root, file))) })),
  )
  const sized = entries.flatMap(({ file, entry }) => (entry?.isFile() ? { file, size: entry.size } : []))
  let room = MAX_COPY_BYTES
  for (const { file, size } of sized.sort((a, b) => a.size - b.size)) {
    if ((room -= size) < 0) break
    await mkdir(path.dirname(path.join(copy, file)), { recursive: true })
    await copyFile(path.join(root, file), path.join(copy, file))
  }
}
