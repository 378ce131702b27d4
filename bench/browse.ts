// A day's capture against one a twentieth as long: taking it, and browsing it in Chromium.
import { readFileSync } from 'node:fs'
import type { Page } from '@playwright/test'
import { browser, framesShown, go, withConsole } from './support/browser'
import { interleaved, median, percentile, show } from './support/figures'
import { linesFile, runCapture, withFeeder, workspaceFor } from './support/stream'

const LONG_FRAMES = Number(process.env.BENCH_FRAMES ?? 200_000_000)
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5)
const PART_FRAMES = 1_000_000
/** Times and memory vary by this much from run to run. */
const SAME = { atMost: 1.2 }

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

const part = linesFile(PART_FRAMES)

function take(frames: number) {
  return withFeeder(Array(Math.ceil(frames / PART_FRAMES)).fill(part), async (port) => {
    const root = await workspaceFor(port, frames)
    const { peakMb } = await runCapture(root, frames)
    return {
      root,
      frames,
      takingMb: peakMb,
      drawsMs: [] as number[],
      zooms: [] as { depth: number; frames: number; ms: number }[],
      peaksMb: [] as number[],
    }
  })
}
const [short, long] = [await take(LONG_FRAMES / 20), await take(LONG_FRAMES)]

function browse({ root, frames, drawsMs, zooms, peaksMb }: typeof short): Promise<number> {
  return withConsole(root, async (page, pid) => {
    await go(page, 'Evidence')
    await page.getByRole('button', { name: /^E001/ }).first().waitFor()
    drawsMs.push(await timeToPaint(page, { click: 'E001' }))
    if ((await framesShown(page)) !== frames) throw new Error('The chart does not hold every frame.')
    await page.getByRole('application').evaluate((chart) => chart.scrollIntoView({ block: 'end' }))
    // Down to about 150 frames, and out again.
    const steps = Math.round(Math.log2(frames / 150))
    let depth = 0
    for (const key of '+'.repeat(steps) + '-'.repeat(steps)) {
      depth += key === '+' ? 1 : -1
      zooms.push({ depth, frames: frames / 2 ** depth, ms: await timeToPaint(page, { key }) })
    }
    peaksMb.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024)
    return drawsMs.at(-1)
  })
}
await interleaved(ROUNDS, { short: () => browse(short), long: () => browse(long) })

function compare(name: string, unit: string, figureOf: (capture: typeof short) => number, atMost?: number): void {
  show(`${name}, ${short.frames / 1e6} million frames`, figureOf(short), unit, atMost ? { atMost } : undefined)
  show(`  ${long.frames / 1e6} million, against that`, figureOf(long) / figureOf(short), '', SAME)
}
compare('first draw: median', 'ms', ({ drawsMs }) => median(drawsMs), 1000)
// A dense chart takes the browser longer to paint, and a long capture has more such steps. So like is compared with like.
type Zoom = (typeof short.zooms)[number]
const timesOf = (zooms: Zoom[], wanted: (zoom: Zoom) => boolean): number[] => zooms.filter(wanted).map(({ ms }) => ms)
compare('the widest zoom steps: median', 'ms', ({ zooms }) => median(timesOf(zooms, ({ depth }) => depth < 4)))
compare('steps that both have: median', 'ms', ({ zooms }) =>
  median(timesOf(zooms, ({ frames }) => frames <= short.frames)),
)
compare(
  'all steps: 95th percentile',
  'ms',
  ({ zooms }) =>
    percentile(
      timesOf(zooms, () => true),
      0.95,
    ),
  50,
)
compare("the console's peak memory", 'MB', ({ peaksMb }) => median(peaksMb))
compare('peak memory of the run', 'MB', ({ takingMb }) => takingMb)
await browser.close()
