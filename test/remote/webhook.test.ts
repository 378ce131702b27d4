import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { deliver, testWebhook } from '../../src/main/app/notify/deliver'
import { admitNews } from '../../src/main/app/notify/flood'
import { benchNotSafe, loopNeeds, messageOf, type News, runEnded, tripFired } from '../../src/main/app/notify/news'
import { noDeliveries, readWebhook, webhookStatus, writeWebhook } from '../../src/main/station/webhook'
import { WORKSPACE_CALLS } from '../../src/shared/api'
import { REMOTE_CALLS } from '../../src/shared/model/remote'
import { guardiansOf, processesWith } from '../guardian/processes'
import { cleanEnvironment, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { approvedRig, type Layout, open, POWER_ON, RAIL, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { serveReceiver } from './support'

const QUICK = { answerMs: 60_000, pausesMs: [0, 0, 0], orderMs: 60_000 }
const ORIGIN = { at: '2026-01-02T03:04:05.000Z', computer: 'lab', workspace: 'buck', bench: 'SAFE' as const }
const TRIP = tripFired('oven.temperature', 'oven.temperature read 61 °C.')
const HOLD = [[...POWER_ON, '{ measure: psu.current }', '{ wait: 10 min }']]

async function hooked(home = scratch()) {
  const receiver = await serveReceiver()
  await writeWebhook(home, receiver.url)
  onTestFinished(async () => {
    await writeWebhook(home, null)
    receiver.close()
    // A sender may still be noting its last answer in the station, which is about to be removed.
    if (process.platform === 'linux') await until(() => processesWith((argv) => argv[2] === home).length === 0)
  })
  const send = (news: News[], patience = {}) => deliver(home, { origin: ORIGIN, news }, { ...QUICK, ...patience })
  const told = (event: string) => until(() => receiver.messages.find((message) => message.event === event))
  return { home, receiver, send, told, status: () => webhookStatus(home) }
}

const stuck = (since: string) =>
  benchNotSafe([{ id: 'a', name: 'psu', state: 'UNCONFIRMED', detail: 'Switch it off.', simulated: false, since }])

describe('the setting', () => {
  test.each([' https://hooks.example.com/a?b=c\r\n', '"https://hooks.example.com/a?b=c"'])(
    '%j is taken, and shown without its secret parts',
    async (typed) => {
      const home = scratch()
      await writeWebhook(home, typed)
      expect(await readWebhook(home)).toBe('https://hooks.example.com/a?b=c')
      expect(await webhookStatus(home)).toMatchObject({ receiver: '*.example.com', missed: [] })
      if (process.platform !== 'win32') expect(statSync(path.join(home, 'webhook.json')).mode & 0o077).toBe(0)
    },
  )

  test.each(['', 'example.com/s3cret', 'file:///s3cret', 'https://', 'https://example.com/s3 cret'])(
    '%j is refused, and the old one stays',
    async (typed) => {
      const { home, receiver } = await hooked()
      await expect(writeWebhook(home, typed)).rejects.toThrow('That is not the URL of a webhook.')
      expect(await readWebhook(home)).toBe(receiver.url)
    },
  )

  test('a damaged file is reported, and no call on a workspace changes it', async () => {
    const home = scratch({ 'webhook.json': '{' })
    expect((await webhookStatus(home)).failure).toMatchObject({ next: 'Set the webhook again.' })
    expect(Object.keys(REMOTE_CALLS).filter((method) => method in WORKSPACE_CALLS)).toEqual([])
  })
})

describe('a message', () => {
  test('is versioned JSON with a line of text, and a login in the URL becomes a header', async () => {
    const { home, receiver, send, status } = await hooked()
    await writeWebhook(home, receiver.url.replace('//', '//lab:p%40ss@'))
    await send([TRIP])
    expect(receiver.messages).toEqual([
      {
        version: 1,
        id: expect.any(String),
        event: 'trip',
        text: 'buck on lab: bench SAFE. TRIPPED: oven.temperature read 61 °C.',
        ...ORIGIN,
        watch: 'oven.temperature',
        detail: 'oven.temperature read 61 °C.',
      },
    ])
    expect(receiver.requests[0].headers).toMatchObject({
      'content-type': 'application/json',
      authorization: `Basic ${btoa('lab:p@ss')}`,
    })
    expect(await status()).toMatchObject({ deliveredAt: expect.any(String), missed: [] })
  })

  test("keeps an agent's words as text, on one line of a bounded length", () => {
    const body = `<!channel> @all\n[fine](http://x.invalid) &lt;b\u202e${'😀'.repeat(5000)}`
    const { text } = messageOf(loopNeeds([{ title: 'An agent needs you', body }]), ORIGIN, '1')
    expect(text).not.toMatch(/[<>\n\u202e]|@all|\]\(|&lt;|\p{Cs}/u)
    expect(text).toContain('‹!channel›')
    expect(text.length).toBeLessThan(700)
  })

  test('calls no run PASS that judged nothing, or without saying that it was simulated', () => {
    const run = { id: '1', procedure: 'validation', verdict: 'PASS', simulated: true, serial: 'A7' } as never
    const words = (judgedNothing) => runEnded({ run, ending: 'completed', judgedNothing }).words.trim()
    expect(words(false)).toBe('The validation of unit A7 ended: PASS in simulation.')
    expect(words(true)).toBe('The validation of unit A7 ended: nothing was judged.')
  })
})

describe('a receiver', () => {
  test.each([
    ['redirects', 1, /redirects \(HTTP 307\)/, (response) => response.writeHead(307, { location: '/other' }).end()],
    ['does not know the URL', 1, /HTTP 404/, (response) => response.writeHead(404).end('no /hooks/s3cret-path')],
    ['is broken', 3, /HTTP 503/, (response) => response.writeHead(503).end()],
    ['hangs up', 3, /could not be reached/, (response) => response.destroy()],
  ])('that %s is tried %i times, and reported until a good test', async (_, tries, reason, answer) => {
    const { home, receiver, send, status } = await hooked()
    receiver.answer = answer
    await send([TRIP])
    expect(receiver.requests.map(({ url }) => url)).toEqual(Array(tries).fill('/hooks/s3cret-path'))
    expect(new Set(receiver.messages.map(({ id }) => id)).size).toBe(1)
    const missed = [{ at: ORIGIN.at, text: expect.stringContaining('TRIPPED'), reason: expect.stringMatching(reason) }]
    expect((await status()).missed).toEqual(missed)
    expect(JSON.stringify(await status())).not.toContain('s3cret')

    receiver.answer = (response) => response.end()
    await send([TRIP])
    expect((await status()).missed).toEqual(missed)
    await testWebhook(home)
    expect((await status()).missed).toEqual([])
  })

  test('that hangs or refuses is given up on', async () => {
    const { home, receiver, send, status } = await hooked()
    receiver.answer = () => {}
    await send([TRIP], { answerMs: 50 })
    expect((await status()).missed).toMatchObject([{ reason: 'The receiver did not answer in 0.05 s.' }])
    const gone = await serveReceiver()
    gone.close()
    await writeWebhook(home, gone.url)
    await expect(testWebhook(home)).rejects.toThrow('The receiver refused the connection.')
  })

  test('that recovers has missed nothing', async () => {
    const { receiver, send, status } = await hooked()
    receiver.answer = (response) => response.writeHead(receiver.messages.length < 2 ? 429 : 204).end()
    await send([TRIP])
    expect([receiver.messages.length, (await status()).missed]).toEqual([2, []])
  })

  test('hears of each state of an output once, of each request of the loop, and of one trip three times', async () => {
    const { receiver, send } = await hooked()
    await send([stuck('1'), stuck('1')])
    expect(receiver.messages).toHaveLength(1)
    await send(['2', '3', '4'].map(stuck))
    await send(['Approve', 'Renew', 'Renew', 'Sign off'].map((body) => loopNeeds([{ title: 'The loop waits', body }])))
    await send(Array(5).fill(TRIP))
    expect(receiver.messages.map(({ event, text }) => [event, text.includes('is not sent')])).toEqual([
      ...Array(4).fill(['bench-not-safe', false]),
      ...Array(4).fill(['loop-needs-you', false]),
      ...[false, false, true].map((last) => ['trip', last]),
    ])
  })

  test('hears of it again after ten minutes, and of another workspace at once', () => {
    const deliveries = noDeliveries()
    const at = (minutes: number, workspace = 'buck') => admitNews(deliveries, TRIP, workspace, minutes * 60_000)
    expect([at(0), at(1), at(2), at(9), at(9, 'boost'), at(13)]).toEqual([
      'send',
      'send',
      'last',
      'hold',
      'send',
      'send',
    ])
  })
})

async function bench(layout?: Layout) {
  const made = await approvedRig(layout)
  return { ...made, ...(await hooked(made.home)), cli: commandLine(made) }
}

const holding = (folder: string, text: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const file = path.join(folder, name)
    return statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file, 'latin1').includes(text)
  })

describe(...needs('the webhook of a bench', 'pty', 'linux'), () => {
  test('a short run exits while the receiver hangs, a rehearsal tells nothing, and no record has the URL', async () => {
    const { workspace, cli, receiver, told, status, root, home } = await bench()
    await workspace.close('closed')
    let held
    receiver.answer = (response) => (held = response)
    expect((await cli.run('run', '--rehearse')).code).toBe(0)
    const { code, stdout, stderr } = await cli.run('run', '--serial', 'A7')
    expect(code).toBe(0)
    expect(await told('run-ended')).toMatchObject({
      text: `${path.basename(root)} on ${os.hostname()}: bench SAFE. The validation of unit A7 ended: PASS.`,
      run: { verdict: 'PASS', simulated: false, serial: 'A7' },
      ending: 'completed',
    })
    expect(processesWith((argv) => argv.join().includes('s3cret'))).toEqual([])

    // The sender has outlived the command, and hears the answer.
    receiver.answer = (response) => response.writeHead(410).end()
    receiver.answer(held)
    await until(async () => (await status()).missed[0]?.reason.includes('410'))
    expect(new Set(receiver.messages.map(({ id }) => id)).size).toBe(1)
    const next = await cli.run('run', '--rehearse')
    expect(next.stdout).toContain('The webhook missed a message. The receiver answered HTTP 410.')
    expect(stdout + stderr + next.stdout).not.toContain('s3cret')
    expect([holding(root, 's3cret'), holding(home, 's3cret')]).toEqual([[], ['webhook.json']])
  })

  test('a trip is told after the safe list has gone out, and so is the end of its run', async () => {
    const trips = 'trips:\n  - { watch: psu.current, expect: at most 1 A, every: 100 ms, max_gap: 60 s }\n'
    const { psu, start, receiver, told } = await bench({ steps: HOLD, bench: trips })
    await start()
    await until(() => psu.state.on)
    psu.overrides['MEAS:CURR?'] = '2.5'
    expect(await told('trip')).toMatchObject({ watch: 'psu.current', detail: expect.stringContaining('2.5 A') })
    expect(psu.state.on).toBe(false)
    expect((await told('run-ended')).run.verdict).not.toBe('PASS')
    expect(receiver.messages.map(({ event }) => event).sort()).toEqual(['run-ended', 'trip'])
  })

  test('a trip that was set in the monitor is told too', async () => {
    const { call, told } = await bench()
    await call('monitor.watch', { device: 'psu', poll: { operations: ['current'], every: '100 ms' } })
    await call('monitor.limit', { device: 'psu', channel: 'current', limit: 'at most 0.1 A', trips: true })
    expect((await told('trip')).text).toContain('psu.current read 0.2 A, and tripped its limit of at most 0.1 A.')
  })

  test('a run whose record cannot be written is told all the same', async () => {
    const { run, told, root, psu } = await bench({ steps: [[...POWER_ON, RAIL]] })
    psu.overrides['MEAS:VOLT?'] = () => (writeFileSync(path.join(root, 'outputs/runs'), ''), '3.3')
    expect((await run()).recordError).toBeTruthy()
    expect((await told('run-ended')).text).toMatch(/INCONCLUSIVE\. Its record could not be written/)
  })

  test('an UNCONFIRMED bench is told by its owner, and again by a Stop with no owner', async () => {
    const { run, workspace, cli, receiver, told } = await bench({ replies: { 'OUTP?': '1' } })
    await run()
    expect(await told('bench-not-safe')).toMatchObject({
      bench: 'UNCONFIRMED',
      devices: [{ name: 'psu', state: 'UNCONFIRMED' }],
    })
    expect((await told('run-ended')).text).toContain('bench UNCONFIRMED.')
    await workspace.close('closed')
    receiver.messages.length = 0
    expect((await cli.run('stop')).code).toBe(1)
    expect((await told('bench-not-safe')).text).toContain('psu is UNCONFIRMED')
  })

  test('the guardian tells that it took over, and what it could not make safe', async () => {
    const { workspace, cli, psu, told, root } = await bench({ steps: HOLD })
    await workspace.close('closed')
    const { child } = cli.start('run')
    await until(() => psu.received.includes('MEAS:CURR?') && guardiansOf(root, 'guard').length)
    psu.overrides['OUTP?'] = '1'
    child.kill('SIGKILL')
    expect(await told('interrupted')).toMatchObject({ cause: 'died', bench: 'UNCONFIRMED' })
    expect(await told('bench-not-safe')).toMatchObject({ devices: [{ name: 'psu', state: 'UNCONFIRMED' }] })
    await until(() => guardiansOf(root).length === 0)
  })

  test(
    ...needs('a loop that needs a person is told, and its confined agent cannot read the URL', 'git', 'bubblewrap'),
    async () => {
      const { root, home, read } = softwareProject()
      const { told } = await hooked(home)
      const { call } = await open(root, home)
      const agent_command = `cat ${home}/webhook.json > seen.txt 2>&1; printf 42 > answer.txt`
      await call('loop.start', { settings: { agent_command, max_runs: '1' }, env: cleanEnvironment() })
      expect(await told('loop-needs-you')).toMatchObject({ needs: [{ title: 'Loop: Limit reached' }] })
      expect(read('seen.txt')).toContain('No such file')
    },
  )

  test('the command sets it only for an operator at a terminal, and the doctor shows it', async () => {
    const place = { root: scratch(), home: scratch() }
    const cli = commandLine(place)
    const receiver = await serveReceiver()
    onTestFinished(receiver.close)
    const asAgent = commandLine(place, { BENCHGATE_LOOP: '1' }).onTerminal('webhook', 'set')
    expect([(await cli.run('webhook', 'set')).code, await asAgent.exited]).toEqual([3, 3])

    const set = cli.onTerminal('webhook', 'set')
    await set.type('URL: ', `${receiver.url}\r`)
    expect(await set.exited).toBe(0)
    expect((await cli.run('webhook', 'test')).code).toBe(0)
    expect(receiver.messages).toMatchObject([{ event: 'test', bench: null }])
    const { json, stdout } = await cli.run('doctor', '--json')
    expect(json.checks.find(({ name }) => name === 'webhook').detail).toContain(new URL(receiver.url).host)
    expect(stdout).not.toContain('s3cret')
    expect(await cli.onTerminal('webhook', 'remove').exited).toBe(0)
    expect(await readWebhook(place.home)).toBeNull()
  })
})
