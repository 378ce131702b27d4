import { watchNeeds } from '../../../shared/loop-need'
import { app } from '../../core/state.svelte'

/** The window's own process notifies for it. */
const inBrowser = (): boolean => !window.benchgate && 'Notification' in window

/** A browser asks only in answer to a click. */
export function askToNotify(): void {
  if (inBrowser() && Notification.permission === 'default') void Notification.requestPermission()
}

/** Calls the operator back to a tab that they have left. Call it while a component starts. */
export function notifyOfNeeds(): void {
  const see = watchNeeds(({ title, body }) => {
    if (!inBrowser() || Notification.permission !== 'granted' || document.hasFocus()) return
    new Notification(title, { body }).onclick = () => window.focus()
  })
  $effect(() => see(app.loop))
}
