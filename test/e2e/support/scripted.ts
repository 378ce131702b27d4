import { execFileSync } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { inRoot } from '../../../scripts/programs.js'

/** Makes a rig a project in development, with nothing committed yet, whose agent is this function. */
export async function withAgent(rig, agent, settings: string) {
  const actor = pathToFileURL(inRoot('test/loop/scripted-agent.js'))
  await rig.edit('STATE.md', 'AWAITING_HUMAN_REVIEW', 'SOFTWARE_DEVELOPMENT')
  await rig.write('agent.mjs', `import { act } from '${actor}'\nawait act(${agent})\n`)
  await rig.write('loop.yaml', `agent_command: node agent.mjs\n${settings}`)
  execFileSync('git', ['init', '--quiet'], { cwd: rig.root, env: { PATH: process.env.PATH } })
}
