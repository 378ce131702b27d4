// Runs one turn in a process of its own, and prints its result. The end of standard input is Stop.
import { findAgent, runTurn } from '../../../src/main/loop/agents'
import { Sandbox } from '../../../src/main/loop/sandbox'

const { root, stationHome, tools, confined, spec, turn } = JSON.parse(process.argv[2])
const sandbox = Object.assign(await Sandbox.open({ root, stationHome, tools, env: process.env }), { confined })
const stop = new AbortController()
process.stdin.on('end', () => stop.abort()).resume()
const lines = []
const result = await runTurn(await findAgent(spec, sandbox), sandbox, {
  ...{ prompt: 'Do it.', cwd: root, env: {}, mcp: null, budgetUsd: null, idleMs: 50_000 },
  ...{ signal: stop.signal, say: (line) => lines.push(line) },
  ...turn,
})
await sandbox.close()
process.stdout.write(JSON.stringify({ ...result, lines }), () => process.exit())
