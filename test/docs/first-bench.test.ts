import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { until } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'
import { commandsIn, fencesOf } from './manual'

test(
  ...needs('the first bench can be followed, with a simulated supply on a pty', 'pty', 'git', 'udev'),
  async () => {
    // Under another station the simulator is not known as one, so it stands for the real supply that the page is about.
    const sim = commandLine({ root: scratch(), home: scratch() }).start('sim', 'rigol-dp800', '--json')
    await until(() => sim.output.stdout.endsWith('\n}\n'))
    const [{ path: port }] = JSON.parse(sim.output.stdout).endpoints
    const root = scratch()
    const cli = commandLine({ root, home: scratch() }, { HOME: scratch() })

    const followed = []
    let screen = ''
    for (const { language, text } of fencesOf('docs/first-bench.md')) {
      if (language === 'yaml') writeFiles(root, { 'bench.yaml': text.replaceAll('COM4', port) })
      if (language === 'markdown') writeFiles(root, { 'outputs/REPORT.md': text })
      if (language === 'text') for (const line of text.trim().split('\n')) expect(screen).toContain(line.trim())
      for (const args of language === 'sh' ? commandsIn(text) : []) {
        const session = cli.onTerminal(...args)
        let answered = 0
        session.terminal.onData(() => {
          const asked = session.screen().match(/\[y\/N\] |Done\? \[y\]es/g)?.length ?? 0
          for (; answered < asked; answered++) session.terminal.write('y\r')
        })
        expect(await session.exited, `${args.join(' ')}\n${session.screen()}`).toBe(0)
        screen = session.screen()
        followed.push(args[0])
      }
    }
    expect(followed).toEqual(expect.arrayContaining(['init', 'approve', 'run', 'signoff', 'verify']))
    expect((await cli.run('status', '--json')).json).toMatchObject({
      ...{ phase: 'VALIDATED', bench: 'SAFE' },
      requirements: [{ id: 'REQ-001', status: 'PASS', basis: 'verified' }],
    })
    expect(readFileSync(path.join(root, 'records/RECORDS.md'), 'utf8')).toMatch(/main\.output_current.*at most 150 mA/)
    expect(readFileSync(path.join(root, 'outputs/REPORT.md'), 'utf8')).toContain('Validation result')
  },
  120_000,
)
