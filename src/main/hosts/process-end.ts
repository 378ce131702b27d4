import { ENDING_SIGNALS } from './electron/channels'

let told = false

/** Whether a signal or an uncaught error has reached one of the handlers below. */
export const isToldToEnd = (): boolean => told

/**
 * Calls `end` once, on the first signal or uncaught error. The handlers stay installed, so that a second Ctrl+C
 * cannot cut the safe lists short.
 */
export function onProcessEnd(end: (cause: 'signal' | 'error') => Promise<void>): void {
  let ending = false
  const begin = (cause: 'signal' | 'error'): void => {
    if (ending) return
    told = ending = true
    end(cause).catch((error: unknown) => {
      console.error(error)
      process.exit(1)
    })
  }
  for (const signal of ENDING_SIGNALS) process.on(signal, () => begin('signal'))
  process.on('uncaughtException', (error) => {
    if (!ending) console.error(error)
    begin('error')
  })
}
