import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**'],
    maxWorkers: 3,
    // CI keeps every core busy, and an instrument's reply can then come after its deadline.
    retry: process.env.CI ? 1 : 0,
    testTimeout: 120_000,
    hookTimeout: 30_000,
  },
})
