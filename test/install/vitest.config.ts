import { defineConfig } from 'vitest/config'

// `npm run test:install`. These reach npm's registry, so `npm test` leaves them out.
export default defineConfig({
  test: { include: ['test/install/*.online.ts'], testTimeout: 600_000, hookTimeout: 120_000, maxWorkers: 3 },
})
