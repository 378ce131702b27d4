import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**'],
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 30_000,
  },
})
