import path from 'node:path'
import { BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron'
import type { WindowStore } from './store'

const FIRST_SIZE = { width: 1366, height: 800 }

/** Keeps the window whole on a screen that is there now: a bench laptop comes and goes from its dock. */
function fit(wanted: Partial<Rectangle> & typeof FIRST_SIZE): Rectangle {
  const { workArea: area } = screen.getDisplayMatching({ x: 0, y: 0, ...wanted })
  const width = Math.min(wanted.width, area.width)
  const height = Math.min(wanted.height, area.height)
  const place = (at: number | undefined, start: number, room: number): number =>
    at === undefined ? start + Math.floor(room / 2) : Math.max(start, Math.min(at, start + room))
  return {
    width,
    height,
    x: place(wanted.x, area.x, area.width - width),
    y: place(wanted.y, area.y, area.height - height),
  }
}

export function createWindow(root: string, store: WindowStore): BrowserWindow {
  const placement = store.placement()
  const window = new BrowserWindow({
    ...fit(placement ?? FIRST_SIZE),
    minWidth: 900,
    minHeight: 560,
    title: 'Benchgate',
    icon: path.join(root, 'resources', 'icons', 'icon.png'),
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171a' : '#f5f6f7',
    webPreferences: {
      preload: path.join(root, 'out', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      // A reading's age must stay true while another window is in front.
      backgroundThrottling: false,
    },
  })
  if (placement?.maximized) window.maximize()
  return window
}

export function rememberPlacement(window: BrowserWindow, store: WindowStore): void {
  try {
    store.place({ ...window.getNormalBounds(), maximized: window.isMaximized() })
  } catch (error) {
    console.error(`The window's position was not saved: ${String(error)}`)
  }
}
