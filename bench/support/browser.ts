// A `benchgate serve`, and its page in Chromium.
import { spawn } from 'node:child_process'
import { chromium, type Page } from '@playwright/test'
import { ADDRESS, cleanEnvironment, watch } from '../../test/hosts/process'
import { CHROMIUM } from '../../test/support/needs'
import { BENCHGATE, home } from './stream'

const env = cleanEnvironment(home)
export const browser = await chromium.launch({ executablePath: CHROMIUM, env })

export async function withPage<T>(url: string, use: (page: Page) => Promise<T>): Promise<T> {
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
export async function withConsole<T>(root: string, use: (page: Page, pid: number) => Promise<T>): Promise<T> {
  const host = watch(spawn(process.execPath, [BENCHGATE, 'serve', root], { env }))
  return withPage(await host.printed(ADDRESS), (page) => use(page, host.child.pid)).finally(
    () => (host.child.kill(), host.exited),
  )
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const go = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click()

export const framesShown = async (page: Page): Promise<number> =>
  Number(/([\d,]+) frames/.exec(await page.getByRole('toolbar', { name: 'Chart' }).innerText())[1].replaceAll(',', ''))
