/**
 * Calls `end` once, on the first signal or uncaught error. The handlers stay installed, so that a second Ctrl+C
 * cannot cut the safe lists short.
 */
export function onProcessEnd(end: (cause: 'signal' | 'error') => Promise<void>): void {
  let ending = false
  const begin = (cause: 'signal' | 'error'): void => {
    if (ending) return
    ending = true
    end(cause).catch((error: unknown) => {
      console.error(error)
      process.exit(1)
    })
  }
  // Windows sends SIGHUP when the console window closes, and SIGBREAK for Ctrl+Break.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.on(signal, () => begin('signal'))
  process.on('uncaughtException', (error) => {
    if (!ending) console.error(error)
    begin('error')
  })
}
