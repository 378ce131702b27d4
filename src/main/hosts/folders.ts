import { cp, mkdir, mkdtemp, readdir } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import untildify from 'untildify'
import type { Results } from '../../shared/api'
import { BenchError, toFailure } from '../../shared/errors'

export async function listFolders(folder: string = os.homedir()): Promise<Results['desk.folders']> {
  const here = path.resolve(untildify(folder))
  const entries = await readdir(here, { withFileTypes: true }).catch((error: unknown) => {
    throw new BenchError('input', `${here} cannot be listed: ${toFailure(error).message}.`, 'Choose another folder.')
  })
  const folders = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => ({ name, path: path.join(here, name) }))
    .sort((a, b) => a.name.localeCompare(b.name))
  const parent = path.dirname(here)
  return { path: here, parent: parent === here ? null : parent, folders }
}

/** Each copy has a path of its own, so it starts with no approval and no history. */
export async function copyDemo(resources: string): Promise<string> {
  const folder = path.join(await mkdtemp(path.join(os.tmpdir(), 'benchgate-')), 'demo')
  await mkdir(folder)
  await cp(path.join(resources, 'demo'), folder, { recursive: true })
  return folder
}
