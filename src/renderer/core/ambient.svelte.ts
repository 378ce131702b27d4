import { createSubscriber } from 'svelte/reactivity'
import { app } from './state.svelte'

const everySecond = createSubscriber((update) => {
  const timer = setInterval(update, 1000)
  return () => clearInterval(timer)
})

/** The time, for text that must age on screen. */
export function nowMs(): number {
  everySecond()
  return Date.now()
}

// Chromium drops a query's change event if `matches` is read just before it, as Svelte's MediaQuery would whenever a
// chart is drawn. So `matches` is read only once, and the events supply each later value.
const darkQuery = matchMedia('(prefers-color-scheme: dark)')
let systemDark = $state(darkQuery.matches)
darkQuery.addEventListener('change', ({ matches }) => {
  systemDark = matches
})

export function theme(): 'light' | 'dark' {
  const preferred = app.desk?.theme ?? 'system'
  if (preferred !== 'system') return preferred
  return systemDark ? 'dark' : 'light'
}
