import { nativeTheme, type Rectangle } from 'electron'
import Store from 'electron-store'
import { z } from 'zod'
import type { PreferenceStore } from '../host'

const VERSION = 1

// A value that cannot be read falls back alone, and takes no other with it.
const preferences = z.object({
  theme: z.enum(['system', 'light', 'dark']).catch('system'),
  operator: z.string().catch(''),
  recent: z.array(z.string()).catch([]),
})
const size = z.int().positive()
const placement = z.object({ x: z.int(), y: z.int(), width: size, height: size, maximized: z.boolean() })

export type Placement = Rectangle & { maximized: boolean }

/** The window's preferences and its place on the screen, in Electron's user-data folder. */
export class WindowStore implements PreferenceStore {
  private readonly store = new Store({ name: 'preferences', clearInvalidConfig: true })

  constructor() {
    nativeTheme.themeSource = preferences.parse(this.store.store).theme
  }

  read: PreferenceStore['read'] = async () => preferences.parse(this.store.store)

  write: PreferenceStore['write'] = async (values) => {
    nativeTheme.themeSource = values.theme
    this.store.set({ ...values, version: VERSION })
  }

  placement(): Placement | undefined {
    return placement.safeParse(this.store.get('window')).data
  }

  place(window: Placement): void {
    this.store.set({ window, version: VERSION })
  }
}
