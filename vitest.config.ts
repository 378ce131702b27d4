import picomatch from 'picomatch'
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'
import { needsOwnProcess, testFiles } from './test/support/isolation.ts'

const SLOW = [
  'test/**/*.slow.test.ts',
  'test/guardian/*.test.ts',
  'test/cli/commands.test.ts',
  'test/docs/first-bench.test.ts',
  'test/simulators/demo.test.ts',
]
const GUEST = 'test/usb-guest/*.test.ts'
/** These would take `.ci/run` past 25 minutes on two cores. Each has a shorter counterpart in another tier. */
const EXTRA = [
  'test/{patterns,teams,milestones}/*.slow.test.ts',
  'test/agents/*.slow.test.ts',
  'test/profiles/drivers.slow.test.ts',
  'test/guardian/campaign.test.ts',
  'test/histories/git.slow.test.ts',
  'test/docs/{recipes,from-empty}.slow.test.ts',
]
const EXTRA_INSTALL = 'test/install/git-url.online.ts'
const OTHER_SYSTEMS = process.platform === 'win32' ? [] : ['test/windows/*.test.ts']

const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  extends: true,
  test,
})

/** Two projects: the files that take turns in a process, and those that each get a new one. */
function tier(name: string, include: string[], exclude: string[] = []) {
  const isolated = testFiles()
    .filter((file) => picomatch.isMatch(file, include, { ignore: exclude }))
    .filter(needsOwnProcess)
  // Node reads these certificates at every start, which triples its time, and only the installs use the network.
  const env = { NODE_EXTRA_CA_CERTS: '' }
  return [
    project({ name: `${name}-isolated`, include: isolated, env }),
    project({ name: `${name}-shared`, include, exclude: [...exclude, ...isolated], isolate: false, env }),
  ]
}

export default defineConfig({
  test: {
    maxWorkers: 3,
    // These only end a test that hangs. They are long, so that a busy computer fails none.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    // scripts/test.js names the projects of each tier. They start in the order of their names, which puts the longest
    // files first.
    projects: [
      project({ name: 'extra-guest', include: [GUEST] }),
      project({
        name: 'install',
        include: ['test/install/*.online.ts'],
        exclude: [EXTRA_INSTALL],
        testTimeout: 600_000,
      }),
      project({ name: 'extra-install', include: [EXTRA_INSTALL], testTimeout: 600_000 }),
      project({ name: 'wine', include: ['test/windows/*.wine.ts'], testTimeout: 600_000 }),
      project({ name: 'labgrid', include: ['test/labgrid/*.labgrid.ts'] }),
      ...tier('extra', EXTRA),
      ...tier('long', SLOW, EXTRA),
      ...tier('quick', ['test/**/*.test.ts'], ['test/fixtures/**', GUEST, ...SLOW, ...OTHER_SYSTEMS]),
    ],
  },
})
