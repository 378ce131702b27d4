import path from 'node:path'
import { app, type BrowserWindow, dialog, powerSaveBlocker } from 'electron'
import untildify from 'untildify'
import { describeFailure, toFailure } from '../../../shared/errors'
import { setWorkerScript } from '../../system/worker'
import { openBackend } from '../backend'
import type { BackendOptions } from '../host'
import { workerIn } from '../host'
import { STARTED_MESSAGE } from './channels'
import { guardEndings } from './endings'
import { carry, isolatePages, PAGE_URL, servePage } from './isolation'
import { installMenu } from './menu'
import { notifyOfNeeds } from './notices'
import { savePdf } from './pdf'
import { WindowStore } from './store'
import { createWindow, rememberPlacement } from './window'

/** Reads `[DIR]` or `--demo` from among Chromium's own switches. */
function readStart(): BackendOptions['start'] {
  if (process.argv.includes('--demo')) return 'demo'
  // Unpackaged, the first name is the app's own folder.
  const folder = process.argv.slice(1).filter((argument) => !argument.startsWith('-'))[process.defaultApp ? 1 : 0]
  return folder ? { folder: path.resolve(untildify(folder)) } : undefined
}

async function pickFolder(window: BrowserWindow): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    title: 'Open a workspace',
    properties: ['openDirectory'],
  })
  return filePaths[0] ?? null
}

function stayAwake(): () => void {
  const blocker = powerSaveBlocker.start('prevent-app-suspension')
  return () => powerSaveBlocker.stop(blocker)
}

async function main(): Promise<void> {
  const root = app.getAppPath()
  setWorkerScript(workerIn(root))
  if (process.env.BENCHGATE_HOME) app.setPath('userData', path.resolve(process.env.BENCHGATE_HOME, 'window'))
  // The terminal may be gone by the time that there is something to say.
  process.stderr.on('error', () => {})
  // Windows shows a notification only for the id of the installer's shortcut, which is electron-builder.yml's appId.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'org.benchgate.console' : process.execPath)
  isolatePages()
  await app.whenReady()

  servePage(path.join(root, 'out', 'renderer'))
  const store = new WindowStore()
  const backend = await openBackend({
    installation: { root, version: app.getVersion() },
    preferences: store,
    pickFolder: () => pickFolder(window),
    savePdf: (report, paper) => savePdf(window, report, paper),
    stayAwake,
    start: readStart(),
  })
  const window: BrowserWindow = createWindow(root, store)
  guardEndings(backend, window, () => rememberPlacement(window, store))
  carry(backend, window)
  installMenu(backend, window)
  notifyOfNeeds(backend, window)
  process.send?.(STARTED_MESSAGE, () => {})
  // Rejects when the load is cut short, as by a crash, which has its own handler.
  await window.loadURL(PAGE_URL).catch(console.error)
}

main().catch((error: unknown) => {
  const failure = describeFailure(toFailure(error))
  console.error(failure)
  // The command that launched the window says why, and offers the browser instead.
  if (!process.send) dialog.showErrorBox('Benchgate cannot start', failure)
  app.exit(1)
})
