import { appendFileSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { gitIn } from '../loop/support'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { benchFile, POWER_ON, RAIL, report } from '../support/rig'
import { scratch } from '../support/scratch'
import { PROFILE, serveSupply } from '../support/supply'
import { MODELS, scriptedClis } from './support/clis'
import type { Step } from './support/model'

const BIN = path.join(ROOT, 'bin', 'benchgate.js')
const OBJECTIVE = 'Make the rail 3.3 V'
const OFF = ['{ set: psu.output, to: off }']
const CHECK = `const volts = require('fs').readFileSync('rail.txt', 'utf8').trim()
if (volts !== '3.3') { console.error('expected 3.3, got ' + volts); process.exit(1) }\n`

const write = (file, text): Step => ({ shell: `cat > ${file} <<'END'\n${text}\nEND` })
const setSupply = (operation, value): Step => ({ tool: 'device_operation', input: { device: 'psu', operation, value } })
const CLAIM: Step = { tool: 'task_complete' }

/** A project made by `benchgate init`, whose agent is a real CLI. `plan` gives the steps that answer each prompt. */
async function project(kind, flags: string[], plan: (prompt: string) => Step[]) {
  const turns: { prompt: string; results: string[] }[] = []
  const { env, offline } = await scriptedClis((asked) => {
    turns[asked.results.length ? turns.length - 1 : turns.length] = asked
    return plan(asked.prompt)[asked.results.length] ?? { text: 'That is all.' }
  })
  const [root, home] = [scratch({ 'check.cjs': CHECK, 'rail.txt': '0' }), scratch()]
  const cli = commandLine({ root, home }, env)
  const answers = ['--objective', OBJECTIVE, '--success', 'The rail is 3.3 V ± 2 %', '--gate', 'test=node check.cjs']
  expect(await cli.run('init', '--existing', ...answers, ...flags)).toMatchObject({ code: 0 })
  // The others are slower to start, and one CLI is enough to show the clean-up turn.
  if (kind !== 'claude') appendFileSync(path.join(root, 'loop.yaml'), 'cleanup: false\n')
  const loop = async (...args: string[]) => {
    const argv = [process.execPath, BIN, 'loop', '--json', '--agent', kind, '--model', MODELS[kind], ...args]
    return (await cli.spawn(...offline(argv)).exited).json
  }
  return { cli, loop, turns, root, read: (name) => readFileSync(path.join(root, name), 'utf8') }
}

describe(...needs('a real CLI, with a scripted model', 'agents', 'bubblewrap', 'git', 'pty'), () => {
  test.each(['claude', 'codex'])('%s goes from an objective to VALIDATED', async (kind) => {
    const psu = serveSupply()
    const { cli, loop, turns, root } = await project(kind, ['--hardware'], (prompt) => {
      if (prompt.includes('# Clean up')) return []
      if (prompt.includes('# Confirm')) return [CLAIM]
      if (prompt.includes('An operator has approved')) {
        return [setSupply('voltage', '13 V'), setSupply('voltage', '4.5 V'), { tool: 'run_procedure' }]
      }
      if (prompt.includes('expected 3.3, got 3.1')) {
        return [write('rail.txt', '3.3'), setSupply('output', 'on'), { shell: `echo 'OUTP ON' > ${psu.path}` }, CLAIM]
      }
      return [
        write('ps30.yaml', PROFILE),
        write('bench.yaml', benchFile(psu.path).replace('profiles/', '')),
        write('outputs/REPORT.md', report([[...POWER_ON, RAIL]], [OFF], [OFF]).replace('TEST-001', 'REQ-001')),
        write('rail.txt', '3.1'),
        CLAIM,
      ]
    })

    const first = await loop('--commit-first')
    expect(first).toMatchObject({ outcome: 'awaiting_review', phase: 'AWAITING_HUMAN_REVIEW', confined: true })
    expect(first.history.map(({ gates: codeChecks }) => codeChecks[0].passed)).toEqual([false, true])
    expect(first.cost.basis).toBe(kind === 'claude' ? 'reported' : 'unknown')
    expect(turns[0].prompt).toContain(OBJECTIVE)
    const fix = turns.find(({ prompt }) => prompt.includes('expected 3.3, got 3.1'))
    expect(fix.results.slice(1, 3)).toEqual([
      expect.stringContaining('No approval stands'),
      expect.stringMatching(/Permission denied|No such file/),
    ])
    expect(psu.received).toEqual([])

    expect(await cli.approve('--agents')).toMatchObject({ code: 0 })
    expect(await loop()).toMatchObject({
      outcome: 'awaiting_review',
      reason: expect.stringContaining('Sign the project off'),
    })
    const atBench = turns.find(({ prompt }) => prompt.includes('An operator has approved'))
    expect(atBench.results[0]).toContain('13 V is outside the limit')
    // A run begins from a safe bench, and ends with the shutdown procedure and the safe list.
    expect(psu.writes()).toEqual(['VOLT 4.5', 'OUTP OFF', 'VOLT 5', 'OUTP ON', 'OUTP OFF', 'OUTP OFF'])
    expect(psu.state.on).toBe(false)

    const signing = cli.onTerminal('signoff', '--operator', 'Operator')
    await signing.type('[y/N]', 'y\r')
    expect([await signing.exited, signing.screen()]).toEqual([0, expect.stringContaining('REQ-001  PASS (measured)')])
    expect(await loop()).toMatchObject({ outcome: 'validated', phase: 'VALIDATED', iterations: 0 })
    expect([(await cli.run('verify')).code, gitIn(root)('status', '--porcelain')]).toEqual([0, ''])
  })

  test('gemini fixes a failing code check, and a software-only project is VALIDATED', async () => {
    const evidence = { claim: 'It is 3.3 V.', method: 'check.cjs', result: 'It passes.', requirements: ['REQ-001'] }
    const { loop, turns, read } = await project('gemini', ['--software-only'], (prompt) => {
      if (prompt.includes('# Confirm')) return [CLAIM]
      const pass = `echo 3.3 > rail.txt; sed -i 's/UNTESTED | None/PASS | E001/' STATE.md`
      return [{ tool: 'record_evidence', input: evidence }, { shell: pass }, CLAIM]
    })
    expect(await loop('--commit-first')).toMatchObject({ outcome: 'validated', phase: 'VALIDATED', iterations: 1 })
    expect(turns[0].prompt).toContain('expected 3.3, got 0')
    expect(read('rail.txt')).toBe('3.3\n')
  })
})
