import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'

const SLOW = [
  'test/**/*.slow.test.ts',
  'test/guardian/*.test.ts',
  'test/cli/commands.test.ts',
  'test/docs/first-bench.test.ts',
  'test/simulators/demo.test.ts',
]
const GUEST = 'test/usb-guest/*.test.ts'

const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  extends: true,
  test,
})

export default defineConfig({
  test: {
    maxWorkers: 3,
    // These only end a test that hangs. They are long, so that a busy computer fails none.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    // `npm test` runs the first project, and `npm run test:slow` the others. They start in the order of their names,
    // which puts the longest files first.
    projects: [
      project({ name: 'quick', include: ['test/**/*.test.ts'], exclude: ['test/fixtures/**', GUEST, ...SLOW] }),
      project({ name: 'guest', include: [GUEST] }),
      project({ name: 'install', include: ['test/install/*.online.ts'], testTimeout: 600_000 }),
      project({ name: 'slow', include: SLOW }),
    ],
  },
})
