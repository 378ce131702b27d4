import { describeFailure, toFailure } from '../../shared/errors'
import type { WorkspaceReading } from '../../shared/model/workspace'
import { benchSchema } from '../instruments/setup'
import { readText } from '../system/files'
import { YamlNode } from '../system/yaml'
import { resolveInside } from '../system/paths'
import { LOOP_FILE, type LoopConfig, parseConfig, readLoopFile } from '../loop/config'
import { occupant } from './write'

/** What the workspace's files say already. */
export interface Earlier {
  reading: WorkspaceReading | null
  hasDevices: boolean
  loop: LoopConfig | null
  /** Why one of them cannot be read. It is kept all the same. */
  faults: string[]
}

async function hasDevices(root: string): Promise<boolean> {
  const real = await resolveInside(root, 'bench.yaml')
  const node = YamlNode.parse((real && (await readText(real))) ?? '', { file: 'bench.yaml', line: 1 })
  return Object.keys(node.as(benchSchema).devices).length > 0
}

export async function readEarlier(root: string, reading: WorkspaceReading | null): Promise<Earlier> {
  const faults: string[] = []
  async function ifThere<T>(file: string, read: () => Promise<T>, otherwise: T): Promise<T | null> {
    if (!(await occupant(root, file))) return null
    return read().catch((error: unknown) => {
      faults.push(`${file} was kept, but cannot be read. ${describeFailure(toFailure(error))}`)
      return otherwise
    })
  }
  return {
    reading,
    hasDevices: (await ifThere('bench.yaml', () => hasDevices(root), false)) ?? false,
    loop: await ifThere(LOOP_FILE, async () => parseConfig(await readLoopFile(root)), parseConfig('')),
    faults,
  }
}
