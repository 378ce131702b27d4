import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, type BrowserWindow, ipcMain, net, protocol, session } from 'electron'
import type { Bridge, Reply } from '../../../shared/api'
import { CALL_CHANNEL, UPDATE_CHANNEL } from './channels'

/** A scheme of its own, since a page from file: may read any other file. */
const SCHEME = 'benchgate'
export const PAGE_URL = `${SCHEME}://console/`

/** Takes from every page all that the console does not need. It must be called before the app is ready. */
export function isolatePages(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }])
  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
    contents.on('will-frame-navigate', (event) => event.preventDefault())
    contents.on('will-navigate', (event) => event.preventDefault())
    contents.on('will-attach-webview', (event) => event.preventDefault())
  })
}

/** Serves the built page, and denies it every permission, device and network address. */
export function servePage(folder: string): void {
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false))
  defaultSession.setPermissionCheckHandler(() => false)
  defaultSession.setDevicePermissionHandler(() => false)
  // Chromium would download a dictionary for each language.
  defaultSession.setSpellCheckerLanguages([])
  defaultSession.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: /^(http|ws)s?:/.test(url) }))

  protocol.handle(SCHEME, async ({ url }) => {
    const notFound = (): Response => new Response(null, { status: 404 })
    // The URL arrives with its dot segments resolved. The build's names need no escapes, so none is undone.
    const name = url.startsWith(PAGE_URL) ? new URL(url).pathname : ''
    if (!/^\/[\w./-]*$/.test(name)) return notFound()
    return net.fetch(pathToFileURL(path.join(folder, name === '/' ? 'index.html' : name)).href).catch(notFound)
  })
}

/** Carries a bridge to the console's page in this window, and to no other sender. */
export function carry(bridge: Bridge, { webContents }: BrowserWindow): void {
  ipcMain.handle(CALL_CHANNEL, async ({ senderFrame }, method: unknown, params: unknown): Promise<Reply> => {
    if (senderFrame === webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)) {
      return bridge.invoke(String(method), params)
    }
    const error = { code: 'refused', message: 'Only the console may make calls.', next: 'Use its window.' } as const
    return { ok: false, error }
  })
  bridge.subscribe((update) => {
    if (!webContents.isDestroyed() && !webContents.isCrashed()) webContents.send(UPDATE_CHANNEL, update)
  })
}
