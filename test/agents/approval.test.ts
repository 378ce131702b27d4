import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { hardwareProject, looping } from '../loop/support'
import { needs } from '../support/needs'

describe(...needs('a confined agent', 'bubblewrap', 'git', 'pty'), () => {
  test('gets no approval from `benchgate approve`, even on a terminal of its own', async () => {
    const bench = await looping(hardwareProject({ 'answer.txt': '42' }))
    const benchgate = `env -u BENCHGATE_LOOP BENCHGATE_HOME=${bench.home} node ${path.join(ROOT, 'bin', 'benchgate.js')}`
    const approve = `${benchgate} approve --operator Agent --allow read,write,actuate --agents`
    const run = await bench.loop(`echo y | script -qec '${approve}' /dev/null; ${benchgate} run; true`, {
      max_runs: '1',
    })

    expect(await bench.transcript(1)).toContain('[y/N]')
    expect([(await bench.state()).gate.grant, bench.psu.received]).toEqual([null, []])
    expect([run.outcome, await bench.phase()]).toEqual(['limit', 'SOFTWARE_DEVELOPMENT'])
    expect(bench.git('ls-files', 'records/ledger')).toBe('')
    expect((await bench.call('ledger.verify')).problems).toEqual([])
  })
})
