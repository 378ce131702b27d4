import { app, type BrowserWindow, dialog, Menu, type MenuItemConstructorOptions } from 'electron'
import type { Bridge } from '../../../shared/api'
import { call } from '../../../shared/call'
import { toFailure } from '../../../shared/errors'

export function installMenu(backend: Bridge, window: BrowserWindow): void {
  const reporting = (work: () => Promise<unknown>) => (): void =>
    void work().catch((error: unknown) => {
      const { message, next } = toFailure(error)
      return dialog.showMessageBox(window, { type: 'warning', message, detail: next })
    })

  async function openFolder(): Promise<void> {
    const path = await call(backend, 'desk.pick', {})
    if (path) await call(backend, 'desk.open', { path })
  }

  const mac = process.platform === 'darwin'
  const menus: MenuItemConstructorOptions[] = [
    {
      label: '&File',
      submenu: [
        { label: '&Open workspace…', accelerator: 'CommandOrControl+O', click: reporting(openFolder) },
        { label: 'Open the &demo', click: reporting(() => call(backend, 'desk.demo', {})) },
        { type: 'separator' },
        { role: mac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [{ role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }, { role: 'togglefullscreen' }],
    },
    { label: '&Bench', submenu: [{ label: '&Stop', click: reporting(() => call(backend, 'bench.stop', {})) }] },
  ]
  app.setAboutPanelOptions({ applicationName: 'Benchgate', applicationVersion: app.getVersion() })
  const about: MenuItemConstructorOptions = { label: '&Help', submenu: [{ role: 'about' }] }
  Menu.setApplicationMenu(Menu.buildFromTemplate(mac ? [{ role: 'appMenu' }, ...menus] : [...menus, about]))
}
