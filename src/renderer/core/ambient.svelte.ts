import { createSubscriber } from 'svelte/reactivity'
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

// Chromium sends no change event if `matches` is read between the change and its next frame, so it is read only once.
const darkQuery = matchMedia('(prefers-color-scheme: dark)')
let systemDark = $state(darkQuery.matches)
darkQuery.addEventListener('change', ({ matches }) => (systemDark = matches))

export function theme(): 'light' | 'dark' {
  const preferred = app.desk?.theme ?? 'system'
  if (preferred !== 'system') return preferred
  return systemDark ? 'dark' : 'light'
}
