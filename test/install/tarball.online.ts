import path from 'node:path'
import { test } from 'vitest'
import { npm, ROOT } from '../../scripts/programs.js'
import { needs } from '../support/needs'
import { sandbox } from './sandbox'

test(...needs('the packed tarball installs, and runs the demo and a gated script', 'python', 'pty'), async () => {
  const { folder, run, install } = await sandbox()
  const { stdout } = await run(npm('pack', '--ignore-scripts', '--silent', '--pack-destination', folder), ROOT)
  await install(path.join(folder, stdout.trim().split('\n').at(-1)))
})
