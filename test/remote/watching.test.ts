import { readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { AddressKeeper } from '../../src/main/hosts/watch/address'
import { changeWatching } from '../../src/main/station/watching'
import { CALLS } from '../../src/shared/api'
import { ON } from '../bench/workspace'
import { approvedLab, OTHER } from '../labgrid/lab-bench'
import { cleanEnvironment, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'
import { fakeLabgrid } from '../support/labgrid/fake'
import { needs } from '../support/needs'
import { connectPage } from '../support/page'
import { approvedRig, type Layout, open, POWER_ON, RAIL, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { freePort, watcher } from './support'

const HOLD = [[...POWER_ON, RAIL, '{ wait: 10 min }']]
const BUILT = {
  'out/renderer/watch.html': 'the watching page',
  'out/renderer/index.html': 'the console',
  'out/renderer/assets/watch.js': 'a script',
  'out/private.txt': 'private',
}

async function keep(source, home: string) {
  const keeper = new AddressKeeper(source, { home, installation: { root: scratch(BUILT), version: '0' } })
  onTestFinished(() => keeper.close())
  await keeper.sync()
  return keeper
}

/** A watching address on a workspace that answers each call with the same, and notes it. */
async function stubbed() {
  const home = scratch()
  const calls = []
  const source = {
    invoke: async (method, params) => (calls.push([method, params]), { ok: true, value: { state: 'SAFE' } }),
    subscribe: () => () => {},
  }
  await changeWatching(home, { on: true, port: await freePort() })
  const keeper = await keep(source, home)
  await until(() => calls.length === 2)
  calls.length = 0
  return { home, calls, source, keeper, ...watcher(keeper.view.url) }
}

describe('the watching address', () => {
  test('refuses each call of the API but Stop, and passes on nothing that a watcher sends', async () => {
    const { calls, invoke, post } = await stubbed()
    const methods = Object.keys(CALLS).filter((method) => method !== 'bench.stop')
    expect(methods).toEqual(expect.arrayContaining(['workspace.file', 'gate.approve', 'webhook.set', 'bench.leave']))
    for (const method of [...methods, 'constructor', '__proto__', '']) {
      expect(await invoke(method), method).toMatchObject({ ok: false, error: { code: 'refused' } })
    }
    for (const body of ['', 'null', '{"method":', JSON.stringify({ method: 'bench.stop', pad: 'x'.repeat(2000) })]) {
      expect(JSON.parse((await post(body)).body)).toMatchObject({ ok: false, error: { code: 'refused' } })
    }
    expect(calls).toEqual([])
    expect(await invoke('bench.stop', { path: 'x' })).toEqual({ ok: true, value: { state: 'SAFE' } })
    expect(calls).toEqual([['bench.stop', {}]])
  })

  test('takes a call only from its own page, with its secret', async () => {
    const { calls, post } = await stubbed()
    const wrong = [{ authorization: '' }, { authorization: 'Bearer old' }, { origin: 'http://localhost:1' }]
    for (const headers of [...wrong, { host: 'bench.invalid', origin: 'http://bench.invalid' }]) {
      expect((await post('{"method":"bench.stop"}', headers)).status).toBe(403)
    }
    expect(calls).toEqual([])
  })

  test('serves its page and no other file', async () => {
    const { send } = await stubbed()
    expect(await send('/')).toEqual({ status: 200, body: 'the watching page' })
    expect(await send('/assets/watch.js')).toEqual({ status: 200, body: 'a script' })
    for (const target of ['/index.html', '/assets/..', '/assets/../../private.txt', '/assets/%2e%2e/', '/print/x']) {
      expect((await send(target)).status, target).toBe(404)
    }
  })

  test('keeps its address over a restart, and a second process takes it over', async () => {
    const { home, source, keeper, send } = await stubbed()
    const { url, port } = keeper.view
    const second = await keep(source, home)
    expect(second.view).toMatchObject({ url, failure: { message: `Port ${port} is in use.` } })
    await keeper.close()
    await second.sync()
    expect(second.view).toMatchObject({ url, failure: null })
    expect((await send('/')).status).toBe(200)
  })

  test('follows a new secret, the switch and a damaged file', async () => {
    const { home, keeper, post, send } = await stubbed()
    await changeWatching(home, { newSecret: true })
    await keeper.sync()
    expect((await post('{"method":"bench.stop"}')).status).toBe(403)
    expect(await watcher(keeper.view.url).invoke('bench.stop')).toMatchObject({ ok: true })

    await expect(changeWatching(home, { port: 80 })).rejects.toMatchObject({ code: 'input' })
    await changeWatching(home, { on: false })
    await keeper.sync()
    await expect(send('/')).rejects.toMatchObject({ code: 'ECONNREFUSED' })

    const file = path.join(home, 'watching.json')
    if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0)
    writeFileSync(file, '{')
    await keeper.sync()
    expect(keeper.view).toMatchObject({ on: false, url: null, failure: { next: 'Make a new secret.' } })
    await changeWatching(home, { newSecret: true })
    expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ version: 1, on: false })
  })
})

test("a watcher sees each of labgrid's places, stops them all, and still sees each once their owner has gone", async () => {
  const cools = '{ measure: psu.temperature, expect: at most 10 °C, within: 10 min }'
  const lab = await approvedLab(fakeLabgrid, { count: 3, steps: [[...ON, cools]] })
  const { units, root, home } = lab
  await changeWatching(home, { on: true, port: await freePort() })
  const keeper = await keep(lab.workspace, home)
  const phone = watcher(keeper.view.url)
  const row = (place, status, verdict) => ({ place, status, serial: place, verdict, simulated: false })
  await lab.lab.take('b3', OTHER)
  units.b2.psu.quirk = (line) => (line === 'TEMP?' ? '5' : undefined)
  await lab.call('places.run', { places: 'all' })
  await until(() => units.b1.psu.output.on)
  await expect.poll(phone.state).toMatchObject({
    run: null,
    bench: { state: 'LIVE' },
    places: [
      row('b1', 'running', null),
      row('b2', 'ended', 'PASS'),
      { ...row('b3', 'waiting', null), detail: expect.stringContaining(OTHER) },
    ],
  })

  expect(await phone.invoke('bench.stop')).toEqual({ ok: true, value: { state: 'SAFE' } })
  const sent = ['VOLT 5', 'OUTP ON', 'OUTP OFF']
  expect([units.b1.psu.writes(), units.b2.psu.writes(), units.b3.psu.received]).toEqual([sent, sent, []])
  const ended = [row('b1', 'ended', 'INCONCLUSIVE'), row('b2', 'ended', 'PASS')]
  await expect.poll(phone.state).toMatchObject({ places: [...ended, row('b3', 'not run', null)] })

  await Promise.all([keeper.close(), lab.workspace.close('closed')])
  const next = await open(root, home)
  await keep(next.workspace, home)
  const { places } = await until(phone.state)
  expect(places.toSorted((a, b) => a.place.localeCompare(b.place))).toMatchObject(ended)
  await next.run({ place: 'b2' })
  await expect.poll(phone.state).toMatchObject({ run: { verdict: 'PASS' }, places: [] })
})

async function approved(layout: Layout) {
  const made = await approvedRig(layout)
  await made.workspace.close('closed')
  await changeWatching(made.home, { port: await freePort() })
  return { ...made, cli: commandLine(made) }
}

const printed = ({ output }) => until(() => output.stdout.endsWith('}\n') && JSON.parse(output.stdout))

describe(...needs('watching a bench', 'pty'), () => {
  test("a watcher neither stands in for the console's page nor gets its secret, and its Stop reaches the device", async () => {
    const { cli, psu, root } = await approved({ steps: HOLD })
    const { url, watch } = await printed(cli.start('serve', '--watch', '--json'))
    const phone = watcher(watch)
    await expect(connectPage(url.replace(/#.*/, new URL(watch).hash))).rejects.toThrow('403')
    const page = await connectPage(url)
    const powerUp = async () => {
      await page.invoke('run.start', { procedure: 'validation', attended: false })
      await until(async () => {
        const { run } = await phone.state()
        return run?.status === 'running' && run.latest.length
      })
    }

    await powerUp()
    const state = await phone.state()
    expect(state).toMatchObject({
      bench: { state: 'LIVE', devices: [{ name: 'psu', state: 'LIVE' }] },
      run: {
        verdict: null,
        progress: { step: 'Step 1 of 1' },
        latest: [{ value: 3.301, limit: { text: '3.3 V ± 2 %' } }],
      },
    })
    expect(JSON.stringify(state)).not.toContain(root)
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON'])
    expect(await phone.invoke('bench.stop')).toEqual({ ok: true, value: { state: 'SAFE' } })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])

    await until(async () => (await phone.state()).run.verdict === 'INCONCLUSIVE')
    await powerUp()
    page.socket.close()
    await until(async () => (await phone.state()).run.verdict)
    expect(psu.state.on).toBe(false)
  })

  test('a run from the command line serves it while it lasts, and answers the Stop that ends it', async () => {
    const { cli, psu, home } = await approved({ steps: HOLD })
    const { port, secret } = await changeWatching(home, { on: true })
    const phone = watcher(`http://127.0.0.1:${port}/#${secret}`)
    const run = cli.start('run', '--json')
    await until(async () => (await phone.state())?.run?.latest.length)
    expect(await phone.invoke('bench.stop')).toEqual({ ok: true, value: { state: 'SAFE' } })
    expect((await run.exited).code).toBe(1)
    expect(psu.state.on).toBe(false)
  })

  test('`benchgate watch` follows commands as they come and go, and ends nothing', async () => {
    const { cli, psu } = await approved({ steps: HOLD })
    const first = cli.start('watch', '--json')
    const phone = watcher((await printed(first)).url)
    expect(await phone.state()).toMatchObject({ bench: { state: 'IDLE' }, run: null })

    const run = cli.start('run', '--json')
    await until(async () => (await phone.state())?.run?.latest.length)
    first.child.kill('SIGINT')
    expect((await first.exited).code).toBe(0)
    await printed(cli.start('watch', '--json'))
    expect(await phone.state()).toMatchObject({ bench: { state: 'LIVE' }, run: { status: 'running' } })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON'])

    expect(await phone.invoke('bench.stop')).toEqual({ ok: true, value: { state: 'SAFE' } })
    await run.exited
    await expect.poll(phone.state).toMatchObject({
      bench: { state: 'SAFE' },
      run: { verdict: 'INCONCLUSIVE', ending: 'The operator pressed Stop.', latest: [{ value: 3.301 }] },
    })
    expect(await phone.invoke('bench.stop')).toEqual({ ok: true, value: { state: 'SAFE' } })
  })

  test('after a kill, the PASS of the run before is not shown as the last result', async () => {
    const { cli, psu } = await approved({ bench: '    guardian: false\n' })
    const phone = watcher((await printed(cli.start('watch', '--json'))).url)
    await cli.run('run')
    await expect.poll(phone.state).toMatchObject({ bench: { state: 'SAFE' }, run: { verdict: 'PASS' } })
    const { child, exited } = cli.start('run')
    psu.overrides['MEAS:VOLT?'] = () => void child.kill('SIGKILL')
    await exited
    expect(await until(phone.state)).toMatchObject({ bench: { state: 'UNKNOWN', interrupted: true }, run: null })
  })

  test(...needs('a loop that was killed is not shown as running', 'git'), async () => {
    const project = softwareProject()
    await changeWatching(project.home, { port: await freePort() })
    const cli = commandLine(project, cleanEnvironment())
    const phone = watcher((await printed(cli.start('watch', '--json'))).url)
    const { child, exited } = cli.start('loop', '--agent-command', 'while echo working; do sleep 1; done')
    await until(async () => (await phone.state())?.loop?.iteration)
    expect((await phone.state()).loop.status).toBe('running')
    child.kill('SIGKILL')
    await exited
    expect((await until(phone.state)).loop).toMatchObject({ status: 'interrupted', activity: null })
  })

  test('no state is given while the owner does not answer, and Stop does not wait behind it', async () => {
    const { workspace, home } = await approvedRig()
    let hung: PromiseLike<unknown> | null = null
    let asked = false
    const invoke = async (method, params) => {
      if (method !== 'bench.stop' && hung) await ((asked = true), hung)
      return workspace.invoke(method, params)
    }
    await changeWatching(home, { on: true, port: await freePort() })
    const phone = watcher((await keep({ ...workspace, invoke }, home)).view.url)
    expect(await phone.state()).toMatchObject({ bench: { state: 'IDLE' } })

    let wake
    hung = new Promise((resolve) => (wake = resolve))
    let given = false
    const state = phone.state().finally(() => (given = true))
    await until(() => asked)
    expect(await phone.invoke('bench.stop')).toMatchObject({ ok: true })
    expect(given).toBe(false)
    wake()
    expect(await state).toMatchObject({ bench: { state: 'IDLE' } })
  })
})
