// A run that passes is not always a unit that passes.
import { expect, test } from 'vitest'
import { watchState } from '../../src/main/hosts/watch/state'
import { ON } from '../bench/workspace'
import { approvedLab } from '../labgrid/lab-bench'
import { commandLine } from '../support/cli'
import { fakeLabgrid } from '../support/labgrid/fake'
import { needs } from '../support/needs'
import { approvedRig, open, POWER_ON } from '../support/rig'

const UNJUDGED = '{ measure: psu.rail }'
const DOUBTED = { verdict: 'INCONCLUSIVE', detail: expect.stringContaining('Nothing was judged') }

test('a place where nothing was judged passes in no view, and not on the command line', async () => {
  const { call, allEnded, state, workspace, ...laid } = await approvedLab(fakeLabgrid, { steps: [[...ON, UNJUDGED]] })
  await call('places.run', { places: 'all' })
  expect(await allEnded()).toMatchObject([DOUBTED, DOUBTED])
  expect(watchState(await state(), Date.now()).places).toMatchObject([DOUBTED, DOUBTED])
  await workspace.close('closed')

  const { code, json } = await commandLine(laid).run('run', '--places', 'all', '--json')
  expect([code, json.places.map(({ verdict }) => verdict)]).toEqual([1, ['INCONCLUSIVE', 'INCONCLUSIVE']])
  const next = await open(laid.root, laid.home)
  expect(watchState(await next.state(), Date.now()).places).toMatchObject([DOUBTED, DOUBTED])
})

test(...needs('nor does such a unit pass one after another, with or without a lot', 'pty'), async () => {
  const { workspace, ...laid } = await approvedRig({ steps: [[...POWER_ON, UNJUDGED]] })
  await workspace.close('closed')
  for (const lot of [[], ['--lot', 'L1']]) {
    const session = commandLine(laid).onTerminal('run', '--each', '--unattended', ...lot)
    await session.type('Serial number', 'SN1\r')
    await session.type('Serial number (q ends)', 'q\r')
    expect(await session.exited).toBe(1)
    expect(session.screen()).toContain('===== SN1: INCONCLUSIVE (Nothing was judged')
  }
})
