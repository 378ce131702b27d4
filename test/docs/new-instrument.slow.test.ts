import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { until } from '../support/rig'
import { scratch } from '../support/scratch'
import { commandsIn, fencesOf } from './manual'

test(
  ...needs('the way from plug to reading can be followed, with a simulated supply on a pty', 'pty', 'git', 'udev'),
  async () => {
    const sim = commandLine({ root: scratch(), home: scratch() }).start('sim', 'rigol-dp800', '--json')
    await until(() => sim.output.stdout.endsWith('\n}\n'))
    const [{ path: port }] = JSON.parse(sim.output.stdout).endpoints
    const root = scratch()
    const cli = commandLine({ root, home: scratch() }, { HOME: scratch() })
    const [init, identify, check, replay] = fencesOf('docs/recipes/new-instrument.md').flatMap(({ language, text }) =>
      language === 'sh' ? commandsIn(text.replace('COM4', port)) : [],
    )
    expect((await cli.run(...init)).code).toBe(0)
    expect((await cli.run(...identify)).code, 'with no terminal').toBe(3)

    let screen = ''
    for (const args of [identify, check]) {
      const session = cli.onTerminal(...args)
      await session.type('[y/N]', 'y\r')
      expect(await session.exited, session.screen()).toBe(0)
      screen = session.screen()
    }
    expect(readFileSync(path.join(root, 'bench.yaml'), 'utf8')).toMatch(
      /psu:\s+profile: rigol-dp800[^]*baud: 9600[^]*0 V to 6 V/,
    )
    expect(screen).toMatch(/ current: 1 A\s+":SOUR1:CURR\?\\n" → "1\.000\\n"/)
    sim.child.kill()
    expect(await cli.run(...replay, '--json')).toMatchObject({ code: 0, json: { ok: true } })
  },
)
