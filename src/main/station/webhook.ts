// The station's webhook, and how its deliveries went. Confined programs see neither file.
import { isIP } from 'node:net'
import path from 'node:path'
import { z } from 'zod'
import { BenchError, toFailure } from '../../shared/errors'
import type { WebhookStatus } from '../../shared/model/remote'
import { remove } from '../system/files'
import { withLock } from '../system/lock'
import { readStored, VERSION_1, writeSecret, writeStored } from './stored'

const webhookSchema = z.object({ version: VERSION_1, url: z.url() })

const deliveriesSchema = z.object({
  version: VERSION_1,
  deliveredAt: z.string().nullable(),
  missed: z.array(z.object({ id: z.string(), at: z.string(), text: z.string(), reason: z.string() })),
  /** The facts that the receiver has had, so that no other process tells them again. */
  told: z.array(z.string()),
  /** The recent messages on each topic that can flood. */
  recent: z.array(z.object({ topic: z.string(), atMs: z.number() })),
})
export type Deliveries = z.infer<typeof deliveriesSchema>

export const noDeliveries = (): Deliveries => ({ version: 1, deliveredAt: null, missed: [], told: [], recent: [] })

const webhookFile = (home: string): string => path.join(home, 'webhook.json')
const deliveriesFile = (home: string): string => path.join(home, 'webhook-deliveries.json')

export async function readWebhook(home: string): Promise<string | null> {
  return (await readStored(webhookFile(home), webhookSchema))?.url ?? null
}

/** The error never quotes what was typed, which may be most of a secret. */
function parseUrl(typed: string): string {
  const text = typed.trim().replace(/^["'<](.*)["'>]$/, '$1')
  if (/^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) return new URL(text).href
  const next = 'Paste all of it. It begins with https:// or http://, and has no spaces.'
  throw new BenchError('input', 'That is not the URL of a webhook.', next)
}

/** Null removes it. */
export async function writeWebhook(home: string, typed: string | null): Promise<void> {
  await (typed === null
    ? remove(webhookFile(home))
    : writeSecret(webhookFile(home), { version: 1, url: parseUrl(typed) }))
  await withLock(deliveriesFile(home), () => remove(deliveriesFile(home)))
}

/** A damaged file counts as empty: the worst that follows is a message that is sent twice. */
async function readDeliveries(home: string): Promise<Deliveries> {
  return (await readStored(deliveriesFile(home), deliveriesSchema).catch(() => null)) ?? noDeliveries()
}

export function changeDeliveries(home: string, change: (deliveries: Deliveries) => void): Promise<void> {
  return withLock(deliveriesFile(home), async () => {
    const deliveries = await readDeliveries(home)
    change(deliveries)
    await writeStored(deliveriesFile(home), deliveries)
  })
}

/** Some services put the secret in the first part of the host's name. */
function receiverOf(url: string): string {
  const { host, hostname } = new URL(url)
  return isIP(hostname) || hostname.split('.').length < 3 ? host : host.replace(/^[^.]+/, '*')
}

export async function webhookStatus(home: string): Promise<WebhookStatus> {
  const unset = { receiver: null, deliveredAt: null, missed: [], failure: null }
  try {
    const url = await readWebhook(home)
    if (!url) return unset
    const { deliveredAt, missed } = await readDeliveries(home)
    return {
      receiver: receiverOf(url),
      deliveredAt,
      missed: missed.map(({ at, text, reason }) => ({ at, text, reason })),
      failure: null,
    }
  } catch (error) {
    return { ...unset, failure: { ...toFailure(error), next: 'Set the webhook again.' } }
  }
}
