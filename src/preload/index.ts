import { contextBridge, ipcRenderer } from 'electron'
import { CALL_CHANNEL, UPDATE_CHANNEL } from '../main/hosts/electron/channels'
import type { Bridge, Update } from '../shared/api'

const bridge: Bridge = {
  async invoke(method, params) {
    try {
      return await ipcRenderer.invoke(CALL_CHANNEL, method, params)
    } catch (error) {
      // A sandboxed preload can load no library, and `toFailure` needs one.
      return { ok: false, error: { code: 'internal', message: String(error), next: 'Try again.' } }
    }
  },
  subscribe(listener) {
    // The event stays here: it would give the page the whole of ipcRenderer.
    const relay = (_event: unknown, update: Update): void => listener(update)
    ipcRenderer.on(UPDATE_CHANNEL, relay)
    return () => void ipcRenderer.off(UPDATE_CHANNEL, relay)
  },
}

contextBridge.exposeInMainWorld('benchgate', bridge)
