import { app, type BrowserWindow, dialog } from 'electron'
import { call } from '../../../shared/call'
import { describeFailure, toFailure } from '../../../shared/errors'
import type { BenchView } from '../../../shared/model/bench'
import type { ConsoleBackend } from '../host'
import { onProcessEnd } from '../process-end'
import { END_MESSAGE, ENDING_SIGNALS } from './channels'

/** A page that crashes again this soon would only go on crashing. */
const CRASH_LOOP_MS = 10_000

/** Awaits an ending, and tells the operator what it left to switch off. False if there was anything. */
async function secure(window: BrowserWindow, ending: () => Promise<BenchView | null>): Promise<boolean> {
  const left = await ending().then(
    (bench) =>
      (bench?.devices ?? []).filter(({ state }) => state === 'UNCONFIRMED').map((d) => `${d.name}: ${d.detail}`),
    (error: unknown) => [describeFailure(toFailure(error)), 'Check each device, and switch it off by hand.'],
  )
  if (left.length === 0) return true
  const message = 'The bench is not confirmed safe.'
  const detail = left.join('\n')
  console.error(`${message}\n${detail}`)
  const options = { type: 'warning', title: 'Benchgate', message, detail } as const
  if (window.isDestroyed()) {
    await dialog.showMessageBox(options)
  } else {
    window.show()
    await dialog.showMessageBox(window, options)
  }
  return false
}

/** Sends every way of losing the window or the process through the backend's ending first. */
export function guardEndings(backend: ConsoleBackend, window: BrowserWindow, beforeExit: () => void): void {
  let ending: Promise<void> | undefined
  const end = (cause: Parameters<ConsoleBackend['close']>[0]): Promise<void> =>
    (ending ??= secure(window, () => backend.close(cause)).then((safe) => {
      beforeExit()
      app.exit(safe && cause !== 'error' ? 0 : 1)
    }))
  const endFirst = (event: { preventDefault(): void }): void => {
    event.preventDefault()
    void end('closed')
  }

  window.on('close', endFirst)
  app.on('before-quit', endFirst)
  // Windows waits for a program that refuses the query, and goes on logging off once it has exited.
  window.on('query-session-end', endFirst)
  window.on('session-end', () => void end('closed'))

  // Chromium takes over these signals as it starts, and lets a second one kill the process. Node takes a signal back
  // only for its first listener, and electron-store has already added some, which would raise it again.
  for (const signal of ENDING_SIGNALS) process.removeAllListeners(signal)
  onProcessEnd(end)
  process.on('message', (message) => message === END_MESSAGE && void end('signal'))
  process.on('disconnect', () => void end('signal'))
  // The command that launched the window may have died while the backend was opening.
  if (process.send && !process.connected) void end('signal')

  let crashedAtMs = -Infinity
  window.webContents.on('render-process-gone', () => {
    if (ending) return
    if (performance.now() - crashedAtMs < CRASH_LOOP_MS) return void end('error')
    crashedAtMs = performance.now()
    void secure(window, async () => {
      await backend.abandon()
      const { workspace } = await call(backend, 'desk.state', {})
      return workspace ? (await call(backend, 'workspace.state', {})).bench : null
    }).then(() => ending ?? window.reload())
  })
}
