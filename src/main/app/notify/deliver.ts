import { randomUUID } from 'node:crypto'
import os from 'node:os'
import { unescape } from 'node:querystring'
import { BenchError } from '../../../shared/errors'
import { changeDeliveries, noDeliveries, readWebhook } from '../../station/webhook'
import { atMost, sleep } from '../../system/time'
import { admitNews } from './flood'
import { type Message, messageOf, type News, type Origin, TEST_NEWS } from './news'

export const PATIENCE = {
  answerMs: 10_000,
  /** Before each try. */
  pausesMs: [0, 5000, 30_000],
  /** The messages of a batch arrive in order, unless the receiver takes longer than this for one. */
  orderMs: 1000,
}
const MAX_MISSED = 50
const MAX_TOLD = 200

export interface Batch {
  origin: Origin
  news: News[]
}

interface Miss {
  /** It never quotes the URL, nor the receiver's answer, which may. */
  reason: string
  mayPass: boolean
}

const CAUSES: Partial<Record<string, string>> = {
  ECONNREFUSED: 'The receiver refused the connection.',
  ENOTFOUND: "The receiver's name was not found.",
  EAI_AGAIN: "The receiver's name could not be looked up.",
}

function missOf(status: number): Miss | null {
  if (status < 300) return null
  if (status < 400) return { reason: `The receiver redirects (HTTP ${status}), which is not followed.`, mayPass: false }
  return { reason: `The receiver answered HTTP ${status}.`, mayPass: status >= 500 || status === 429 || status === 408 }
}

async function post(target: string, message: Message, answerMs: number): Promise<Miss | null> {
  const url = new URL(target)
  const headers = new Headers({ 'Content-Type': 'application/json', 'User-Agent': 'Benchgate' })
  if (url.username || url.password) {
    // fetch takes no login in a URL.
    headers.set('Authorization', `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`)
    url.username = url.password = ''
  }
  const signal = AbortSignal.timeout(answerMs)
  try {
    const body = JSON.stringify(message)
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal })
    await response.body?.cancel()
    return missOf(response.status)
  } catch (error) {
    if (signal.aborted) return { reason: `The receiver did not answer in ${answerMs / 1000} s.`, mayPass: true }
    const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? ''
    return { reason: CAUSES[code] ?? `The receiver could not be reached${code && ` (${code})`}.`, mayPass: true }
  }
}

function record(home: string, { id, at, text }: Message, { facts = [] }: News, miss: Miss | null): Promise<void> {
  return changeDeliveries(home, (deliveries) => {
    const others = deliveries.missed.filter((each) => each.id !== id)
    deliveries.missed = miss ? [...others, { id, at, text, reason: miss.reason }].slice(-MAX_MISSED) : others
    if (miss) return
    deliveries.deliveredAt = new Date().toISOString()
    deliveries.told = [...deliveries.told, ...facts].slice(-MAX_TOLD)
  })
}

/** Sends a batch, tries again where that may help, and notes in the station how each try went. */
export async function deliver(home: string, { origin, news }: Batch, patience = PATIENCE): Promise<void> {
  const url = await readWebhook(home)
  if (!url) return
  const isStillSet = async (): Promise<boolean> => (await readWebhook(home)) === url

  async function send(item: News, message: Message, target: string): Promise<void> {
    for (const pauseMs of patience.pausesMs) {
      await sleep(pauseMs, null)
      if (!(await isStillSet())) return
      const miss = await post(target, message, patience.answerMs)
      // On a full disk the message matters more than the note of it.
      if (await isStillSet()) await record(home, message, item, miss).catch(() => {})
      if (!miss?.mayPass) return
    }
  }

  const sending: Promise<void>[] = []
  for (const item of news) {
    let admitted = admitNews(noDeliveries(), item, origin.workspace, Date.now())
    // If the count cannot be kept, the news goes out uncounted.
    await changeDeliveries(home, (deliveries) => {
      admitted = admitNews(deliveries, item, origin.workspace, Date.now())
    }).catch(() => {})
    if (admitted === 'hold') continue
    const sent = send(item, messageOf(item, origin, randomUUID(), admitted === 'last'), url)
    sending.push(sent)
    await atMost(patience.orderMs, sent)
  }
  await Promise.all(sending)
}

/** Sends one message and waits for the answer. A good one clears the list of missed messages. */
export async function testWebhook(home: string, patience = PATIENCE): Promise<void> {
  const url = await readWebhook(home)
  if (!url) throw new BenchError('input', 'No webhook is set.', 'Set one first.')
  const origin = { at: new Date().toISOString(), computer: os.hostname(), workspace: null, bench: null }
  const message = messageOf(TEST_NEWS, origin, randomUUID())
  const miss = await post(url, message, patience.answerMs)
  await record(home, message, TEST_NEWS, miss)
  if (miss) throw new BenchError('reply', miss.reason, 'Check the URL and the receiver, then test it again.')
  await changeDeliveries(home, (deliveries) => {
    deliveries.missed = []
  })
}
