import { createSubscriber } from 'svelte/reactivity'
import { span } from './format'
import { app } from './state.svelte'

const everySecond = createSubscriber((update) => {
  const timer = setInterval(update, 1000)
  return () => clearInterval(timer)
})

let aheadMs = 0

/** For a page on another device: how far the bench's clock, which stamps the readings, is ahead of this one. */
export function setClockAhead(ms: number): void {
  aheadMs = ms
}

/** The time, for text that must age on screen. */
export function nowMs(): number {
  everySecond()
  return Date.now() + aheadMs
}

/** How long ago something happened, for text that must age on screen. */
export const ageOf = (iso: string): string => span(nowMs() - Date.parse(iso))

// Chromium sends no change event if `matches` is read between the change and its next frame, so it is read only once.
const darkQuery = matchMedia('(prefers-color-scheme: dark)')
let systemDark = $state(darkQuery.matches)
darkQuery.addEventListener('change', ({ matches }) => (systemDark = matches))

export function theme(): 'light' | 'dark' {
  const preferred = app.desk?.theme ?? 'system'
  if (preferred !== 'system') return preferred
  return systemDark ? 'dark' : 'light'
}

/** Keeps the page in that theme. Call it while the page's root component starts. */
export function applyTheme(): void {
  $effect.pre(() => {
    document.documentElement.dataset.theme = theme()
  })
}
