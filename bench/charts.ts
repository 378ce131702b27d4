// The console in Chromium: its frame rate and its Stop button under a full-speed stream.
import { rmSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import type { Page } from '@playwright/test'
import { browser, button, framesShown, go, withConsole, withPage } from './support/browser'
import { interleaved, median, show } from './support/figures'
import { linesFile, withFeeder, workspaceFor } from './support/stream'

const ROUNDS = 5
const COUNT_MS = 3000

const million = linesFile(1_000_000)

const frameRate = (page: Page): Promise<number> =>
  page.evaluate(async (countMs) => {
    const startedMs = await new Promise<number>(requestAnimationFrame)
    let [frames, nowMs] = [0, startedMs]
    for (; nowMs - startedMs < countMs; frames++) nowMs = await new Promise<number>(requestAnimationFrame)
    return (1000 * frames) / (nowMs - startedMs)
  }, COUNT_MS)

const stopsMs: number[] = []
const streamRates: number[] = []

/** Counts the Live view's frames while a stream goes to disk, and then presses Stop. */
function underStream(begin: (page: Page) => Promise<void>): Promise<number> {
  return withFeeder(Array(200).fill(million), (port) =>
    withFeeder([], async (supply, nextArrival) => {
      const root = await workspaceFor(port, 200_000_000, supply)
      const rate = await withConsole(root, async (page) => {
        await begin(page)
        await nextArrival()
        await page.getByRole('region', { name: 'd', exact: true }).getByText('mean').waitFor()
        await delay(500)
        const [before, startedMs] = [await framesShown(page), performance.now()]
        const rate = await frameRate(page)
        streamRates.push((1000 * ((await framesShown(page)) - before)) / (performance.now() - startedMs))
        const pressedMs = await button(page, 'Stop').evaluate((stop: HTMLElement) => {
          const nowMs = Date.now()
          stop.click()
          return nowMs
        })
        stopsMs.push(Number(await nextArrival()) - pressedMs)
        return rate
      })
      rmSync(root, { recursive: true })
      return rate
    }),
  )
}

const rates = await interleaved(ROUNDS, {
  idle: () => withPage('about:blank', frameRate),
  run: () =>
    underStream(async (page) => {
      await go(page, 'Procedure')
      await button(page, 'Start validation').click()
      await go(page, 'Live')
    }),
  recording: () =>
    underStream(async (page) => {
      await go(page, 'Live')
      await button(page, 'Do on').click()
      await page.getByRole('button', { name: /^log\b/ }).click()
      await button(page, 'Watch').click()
      await button(page, 'Start watching').click()
      await button(page, 'Record').click()
      await button(page, 'End recording').waitFor()
      await button(page, 'Do go').click()
    }),
})
show('an idle page', rates.idle, 'frames/s')
show("the Live view of a run's capture, against that", rates.run / rates.idle, '', { atLeast: 0.8 })
show('the Live view while it records, against that', rates.recording / rates.idle, '', { atLeast: 0.8 })
show('  the stream meanwhile: median', median(streamRates), 'frames/s')
show('Stop to the first safe byte, mid-stream: median', median(stopsMs), 'ms')
show('  slowest', Math.max(...stopsMs), 'ms', { atMost: 50 })
await browser.close()
