import { closeSync, copyFileSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { ROOT, run } from './programs.js'
import { servePorts } from './wine-ports.js'
import { folderOnDriveC, onDriveZ, WINE, wineEnvironment } from './wine.js'

/**
 * Runs vitest itself under Wine, on some of the quick tier.
 * @param {string[]} filters
 * @param {string} report where its JSON report goes
 * @returns {Promise<boolean>} whether it succeeded
 */
export async function vitestUnderWine(filters, report) {
  const { temp, node, toWindows, plugIn, remove } = folderOnDriveC()
  const [ports, log, written] = ['ports', 'log', 'report.json'].map((name) => path.join(temp, name))
  mkdirSync(ports)
  const endService = servePorts(ports, plugIn)
  // Node under Wine cannot write to a pipe of Linux's.
  const output = openSync(log, 'a')
  try {
    const program = onDriveZ(ROOT, 'node_modules/vitest/vitest.mjs')
    const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${toWindows(written)}`]
    const options = ['--project=quick-*', '--maxWorkers=2', ...reporters]
    return await run([WINE, ...node, program, 'run', ...options, ...filters], {
      env: { ...wineEnvironment(), BENCHGATE_WINE_PORTS: toWindows(ports) },
      stdio: ['ignore', output, output],
    })
  } finally {
    closeSync(output)
    // Wine's server lists all its objects whenever a pty that it had open hangs up.
    console.log(`Under Wine:\n${readFileSync(log, 'utf8').replace(/^0x[\da-f]+:\d+: .*\n/gm, '')}`)
    if (existsSync(written)) copyFileSync(written, report)
    endService()
    remove()
  }
}
