import os from 'node:os'
import path from 'node:path'
import type { BenchState } from '../../../shared/model/bench'
import type { BenchFolders } from '../../bench/station-bench'
import { readWebhook } from '../../station/webhook'
import { detach } from '../../system/spawn'
import { atMost } from '../../system/time'
import type { Batch } from './deliver'
import type { News } from './news'

/** It takes milliseconds. Only a sick disk makes an exit wait this long. */
const HAND_OFF_MS = 2000

async function startSender({ home, site, resources }: BenchFolders, bench: BenchState, news: News[]): Promise<void> {
  if (news.length === 0 || !(await readWebhook(home))) return
  const origin = { at: new Date().toISOString(), computer: os.hostname(), workspace: path.basename(site.root), bench }
  const script = path.join(resources, '..', 'out', 'main', 'webhook.js')
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined }
  const { stdin } = detach([process.execPath, script, home], ['pipe', 'ignore', 'ignore'], env)
  const batch: Batch = { origin, news }
  await new Promise<void>((resolve) => stdin?.end(JSON.stringify(batch), resolve))
}

/**
 * Gives news to a process of its own, which outlives this one, so that nothing here waits for the network. It never
 * fails: a setting that cannot be read is reported by `webhookStatus`.
 */
export function handOff(folders: BenchFolders, bench: BenchState, news: (News | null)[]): Promise<void> {
  const told = news.filter((each) => each !== null)
  return atMost(HAND_OFF_MS, startSender(folders, bench, told))
}
