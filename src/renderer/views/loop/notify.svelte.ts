import { watchNeeds } from '../../../shared/loop-need'
import { app } from '../../core/state.svelte'

/** In Electron, the main process sends the notifications. */
const inBrowser = (): boolean => !window.benchgate && 'Notification' in window

/** A browser asks only in answer to a click. */
export function askToNotify(): void {
  if (inBrowser() && Notification.permission === 'default') void Notification.requestPermission()
}

/** Sends a notification when the loop needs an operator who has left the tab. Call it while a component starts. */
export function notifyOfNeeds(): void {
  const see = watchNeeds(({ title, body }) => {
    if (!inBrowser() || Notification.permission !== 'granted' || document.hasFocus()) return
    new Notification(title, { body }).onclick = () => window.focus()
  })
  $effect(() => see(app.loop))
}
