// The console in Chromium: its frame rate and its Stop button under a full-speed stream, and a long saved capture.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import { ADDRESS, cleanEnvironment, watch } from '../test/hosts/process'
import { CHROMIUM } from '../test/support/needs'
import { interleaved, median, percentile, show } from './support/figures'
import { BENCHGATE, home, linesFile, withFeeder, workspaceFor } from './support/stream'

const ROUNDS = 5
const COUNT_MS = 3000
const SAVED_FRAMES = 10_000_000

const env = cleanEnvironment(home)
const browser = await chromium.launch({ executablePath: CHROMIUM, env })
const million = linesFile(1_000_000)

async function withPage<T>(url: string, use: (page: Page) => Promise<T>): Promise<T> {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } })
  // tsx names each function with this helper, which the page lacks.
  await page.addInitScript('globalThis.__name = (value) => value')
  await page.addLocatorHandler(page.getByRole('textbox', { name: 'Your name' }), async (name) => {
    await name.fill('Benchmark')
    await name.press('Enter')
  })
  await page.goto(url)
  return use(page).finally(() => page.close())
}

/** Each use has a process of its own, which has opened no capture before. */
async function withConsole<T>(root: string, use: (page: Page) => Promise<T>): Promise<T> {
  const host = watch(spawn(process.execPath, [BENCHGATE, 'serve', root], { env }))
  return withPage(await host.printed(ADDRESS), use).finally(() => (host.child.kill(), host.exited))
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const go = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click()

const frameRate = (page: Page): Promise<number> =>
  page.evaluate(async (countMs) => {
    const startedMs = await new Promise<number>(requestAnimationFrame)
    let [frames, nowMs] = [0, startedMs]
    for (; nowMs - startedMs < countMs; frames++) nowMs = await new Promise<number>(requestAnimationFrame)
    return (1000 * frames) / (nowMs - startedMs)
  }, COUNT_MS)

const framesShown = async (page: Page): Promise<number> =>
  Number(/([\d,]+) frames/.exec(await page.getByRole('toolbar', { name: 'Chart' }).innerText())[1].replaceAll(',', ''))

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

/** From a click or a key until the charts' axis has changed and that frame has been painted. */
const timeToPaint = (page: Page, action: { click: string } | { key: string }): Promise<number> =>
  page.evaluate(async (action) => {
    const axis = (): string | undefined => document.querySelector('.axis')?.innerHTML
    const before = axis()
    const changed = new Promise<void>((resolve) => {
      const observer = new MutationObserver(() => axis() !== before && (observer.disconnect(), resolve()))
      observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true })
    })
    const startedMs = performance.now()
    if ('key' in action) {
      const event = new KeyboardEvent('keydown', { key: action.key, bubbles: true, cancelable: true })
      document.querySelector('[role=application]').dispatchEvent(event)
    } else
      [...document.querySelectorAll<HTMLElement>('nav button')]
        .find((each) => each.textContent.trim().startsWith(action.click))
        .click()
    await changed
    await new Promise(requestAnimationFrame)
    await new Promise((resolve) => setTimeout(resolve))
    return performance.now() - startedMs
  }, action)

const saved = await withFeeder(Array(SAVED_FRAMES / 1e6).fill(million), async (port) => {
  const root = await workspaceFor(port, SAVED_FRAMES)
  await once(spawn(process.execPath, [BENCHGATE, 'run', root], { env, stdio: 'ignore' }), 'exit')
  return root
})
const runs = path.join(saved, 'outputs/runs')
const drawsMs: number[] = []
const zoomsMs: number[] = []
const { whole } = await interleaved(ROUNDS, {
  whole: async () => {
    const startedMs = performance.now()
    readFileSync(path.join(runs, readdirSync(runs)[0], 'capture-1.arrows'))
    return performance.now() - startedMs
  },
  drawn: () =>
    withConsole(saved, async (page) => {
      await go(page, 'Evidence')
      await page.getByRole('button', { name: /^E001/ }).first().waitFor()
      drawsMs.push(await timeToPaint(page, { click: 'E001' }))
      if ((await framesShown(page)) !== SAVED_FRAMES) throw new Error('The chart does not hold every frame.')
      await page.getByRole('application').evaluate((chart) => chart.scrollIntoView({ block: 'end' }))
      // Down to about 150 frames, and out again.
      for (const key of '+'.repeat(16) + '-'.repeat(16)) zoomsMs.push(await timeToPaint(page, { key }))
      return drawsMs.at(-1)
    }),
})
show('reading a capture of 10 million frames whole', whole, 'ms')
show('its first draw: median', median(drawsMs), 'ms')
show('  slowest', Math.max(...drawsMs), 'ms', { atMost: 1000 })
show("an idle page's frame", 1000 / rates.idle, 'ms')
show('a zoom step: median', median(zoomsMs), 'ms')
show('  95th percentile', percentile(zoomsMs, 0.95), 'ms', { atMost: 50 })
await browser.close()
