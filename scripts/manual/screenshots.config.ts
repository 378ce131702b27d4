import { defineConfig } from '@playwright/test'
import scenarios from '../../playwright.config'

export default defineConfig({
  ...scenarios,
  testDir: '.',
  testMatch: 'screenshots.ts',
  workers: 1,
  projects: [{ name: 'chromium' }],
})
