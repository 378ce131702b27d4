import { createSubscriber, MediaQuery } from 'svelte/reactivity'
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

const systemDark = new MediaQuery('prefers-color-scheme: dark')

export function theme(): 'light' | 'dark' {
  const preferred = app.desk?.theme ?? 'system'
  if (preferred !== 'system') return preferred
  return systemDark.current ? 'dark' : 'light'
}
