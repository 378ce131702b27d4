import { describe, expect, test } from 'vitest'
import { agentCommand, eventually, hardwareProject } from '../loop/support'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { open, POWER_ON, RAIL } from '../support/rig'
import { scratch } from '../support/scratch'

/** `benchgate loop` owns the workspace, and ends its one iteration while a console's run waits with the supply on. */
async function outlasted() {
  const project = hardwareProject({}, { steps: [POWER_ON, 'Look at the LED.', [RAIL]] })
  const agent = agentCommand(async () => {
    const { existsSync } = process.getBuiltinModule('fs')
    console.log('working')
    while (!existsSync('outputs/go.md')) await new Promise((resolve) => setTimeout(resolve, 20))
  })
  const owner = commandLine(project, { HOME: scratch() }).start('loop', '--agent-command', agent, '--max-runs', '1')
  await eventually(() => owner.output.stdout.includes('working'))
  const desk = await open(project.root, project.home)
  await desk.approve()
  await desk.start({ attended: true })
  await desk.prompt()
  project.write({ 'outputs/go.md': '' })
  await eventually(() => owner.output.stdout.includes('it stays until'))
  expect(project.psu.state.on).toBe(true)
  return { ...project, owner, desk }
}

describe(...needs('a command that owns the workspace, and has done its own work', 'pty'), () => {
  test("stays for a console's run", async () => {
    const { owner, desk, psu, read } = await outlasted()
    await desk.answer({ kind: 'done', readings: [] })
    await owner.exited
    expect(psu.received).toContain('MEAS:VOLT?')
    expect(psu.state.on).toBe(false)
    expect(read('STATE.md')).toMatch(/REQ-001.*PASS/)
  })

  test('ends that run safely on Ctrl+C', async () => {
    const { owner, psu } = await outlasted()
    owner.child.kill('SIGINT')
    await owner.exited
    expect(psu.received).not.toContain('MEAS:VOLT?')
    expect(psu.state.on).toBe(false)
  })
})
