import { chmodSync, cpSync, existsSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { layOut } from '../support/rig'
import { scratch } from '../support/scratch'

async function doctor(place, variables = {}, installed = ROOT) {
  const { code, json } = await commandLine(place, variables, installed).run('doctor', '--json')
  for (const { status, fix } of json.checks) expect(Boolean(fix)).toBe(status !== 'ok')
  return { code, ok: json.ok, ...Object.fromEntries(json.checks.map((check) => [check.name, check])) }
}

test(...needs('the doctor finds the device and the agent, and starts neither', 'pty', 'udev'), async () => {
  const bench = layOut({ files: { 'loop.yaml': 'agent: codex', 'tools/codex': '#!/bin/sh\ntouch "$0.ran"\n' } })
  const agent = path.join(bench.root, 'tools', 'codex')
  chmodSync(agent, 0o755)
  const found = await doctor(bench, { PATH: `${path.dirname(agent)}:${process.env.PATH}` })
  expect(found).toMatchObject({ code: 0, ok: true, bench: { detail: `psu is at ${bench.psu.path}.` } })
  expect(found.agent.detail).toContain(agent)
  expect([existsSync(`${agent}.ran`), bench.psu.received]).toEqual([false, []])
})

test(...needs('on a bare computer, it names each fix', 'pty'), async () => {
  const root = scratch({ 'loop.yaml': 'agent: gemini', 'bench.yaml': 'version: 1\ndevice: {}', file: '' })
  const fix = (text) => ({ fix: expect.stringContaining(text) })
  expect(await doctor({ root, home: path.join(root, 'file', 'station') }, { PATH: scratch() })).toMatchObject({
    ...{
      code: 1,
      ok: false,
      git: fix('install git'),
      serial: fix('install udev'),
      confinement: fix('install bubblewrap'),
    },
    ...{ station: fix('BENCHGATE_HOME'), agent: fix('@google/gemini-cli'), display: { status: 'warning' } },
    bench: { status: 'failed', detail: expect.stringContaining('bench.yaml:2') },
  })
})

test(...needs('it warns that confined code can change a Benchgate inside the project', 'bubblewrap'), async () => {
  const place = { root: scratch(), home: scratch() }
  const installed = path.join(place.root, 'node_modules', 'benchgate')
  cpSync(path.join(ROOT, 'bin'), path.join(installed, 'bin'), { recursive: true })
  for (const name of ['out', 'resources']) symlinkSync(path.join(ROOT, name), path.join(installed, name))
  expect((await doctor(place, {}, installed)).confinement.detail).toContain('they can change Benchgate itself')
  expect((await doctor(place)).confinement.status).toBe('ok')
})
