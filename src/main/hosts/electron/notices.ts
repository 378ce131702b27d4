import { type BrowserWindow, Notification } from 'electron'
import type { Bridge } from '../../../shared/api'
import { call } from '../../../shared/call'
import { watchNeeds } from '../../../shared/loop-need'

/** Calls the operator back to a window that they have left, when the loop needs them. */
export function notifyOfNeeds(bridge: Bridge, window: BrowserWindow): void {
  const see = watchNeeds(({ title, body }) => {
    if (window.isDestroyed() || window.isFocused()) return
    window.flashFrame(true)
    // Linux's notification servers read markup in a body.
    const text = process.platform === 'linux' ? body.replaceAll('<', '‹') : body
    if (Notification.isSupported()) new Notification({ title, body: text }).on('click', () => window.show()).show()
  })
  let workspace: string | null = null
  void call(bridge, 'desk.state', {}).then((desk) => (workspace = desk.workspace))
  call(bridge, 'workspace.state', {}).then(
    ({ loop }) => see(loop),
    () => {},
  )
  bridge.subscribe((update) => {
    if (update.topic === 'loop') see(update.value)
    if (update.topic !== 'desk' || update.value.workspace === workspace) return
    workspace = update.value.workspace
    see(undefined)
  })
}
