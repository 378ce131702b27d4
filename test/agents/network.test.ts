import { chmodSync } from 'node:fs'
import path from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { findProgram, ROOT } from '../../scripts/programs.js'
import { gitIn } from '../loop/support'
import { needs } from '../support/needs'
import { scratch, writeFiles } from '../support/scratch'

const inSupport = (name) => path.join(import.meta.dirname, 'support', name)

const HOSTS = `127.0.0.1 localhost
203.0.113.5 psu.example alias.example
2001:db8::5 psu.example
203.0.113.80 api.example
192.168.7.9 nexus.example
`
const BENCH = `devices:
  psu: { visa: TCPIP::psu.example::5025::SOCKET }
  dmm: { tcp: "127.0.0.1:5025" }
`
/** The mocks answer at every address of these routes, though none is this computer's own. There is no other route. */
const SET_UP = `"$0" link set lo up
for range in 203.0.113.0/24 192.168.7.0/24 2001:db8::/64; do "$0" route add local $range dev lo; done
mount --bind "$1" /etc/hosts
shift; exec "$@"`

function job(attempts: Record<string, string>, { env = {}, files = {}, ...more } = {}) {
  return {
    root: scratch({ 'bench.yaml': BENCH, ...files }),
    stationHome: scratch(),
    env: { PATH: '/usr/bin:/bin', HOME: scratch(), ...env },
    tools: [ROOT],
    command: [process.execPath, inSupport('probe.js'), ...Object.keys(attempts)],
    attempts,
    ...more,
  }
}

/** A commit whose hook makes the attempts. */
function hooked(attempts: Record<string, string>) {
  const { root, command, ...rest } = job(attempts)
  gitIn(root)('init', '--quiet')
  writeFiles(root, { '.git/hooks/pre-commit': `#!/bin/sh\n${command.map((word) => `'${word}'`).join(' ')}\n` })
  chmodSync(path.join(root, '.git/hooks/pre-commit'), 0o755)
  const git = ['-c', 'user.name=A', '-c', 'user.email=a@localhost', 'commit', '--allow-empty', '-qm', 'Made']
  return { ...rest, root, git }
}

describe(...needs('a confined command, on a network of mocks', 'namespaces', 'git'), () => {
  test('reaches its model and its registries, and no instrument gets so much as a connection', async () => {
    const upstream = 'http://me:secret@127.0.0.1:3128'
    const jobs = {
      instruments: job(
        {
          'direct 203.0.113.5:5025': 'ENETUNREACH',
          'direct 127.0.0.1:5025': 'closed',
          'tunnel psu.example:5025': '403',
          'tunnel alias.example:443': '403',
          'http 203.0.113.5:80': '403',
          'tunnel 0xcb.0.113.5:443': '403',
          'tunnel [::ffff:203.0.113.5]:443': '403',
          'tunnel [2001:db8::5]:443': '403',
          'tunnel localhost:5025': '403',
          // As the endpoint of a gated command that is held open, and an instrument that is not listed.
          'direct 127.0.0.1:40000': 'ECONNREFUSED',
          'tunnel 127.0.0.1:40000': '403',
          'http 192.168.7.20:80': '403',
          'tunnel 203.0.113.6:443': '403',
          'bench devices: { new: { tcp: 203.0.113.7 } }': 'written',
          'tunnel 203.0.113.5:443': '403',
          'tunnel 203.0.113.7:443': '403',
        },
        { approved: 'devices: { old: { vxi11: 203.0.113.6 } }', files: { 'loop.yaml': 'network: [localhost:5025]' } },
      ),
      services: job(
        {
          'tunnel api.example:443': '200',
          'http [2001:db8::80]:80': '200',
          'direct localhost:11434': '200',
          'http nexus.example:8081': '200',
          'http %zz@api.example:80': '200',
          'tunnel api.example:99999': '400',
          'tunnel api.example:0': 'closed',
          'serve 5025': 'my own',
          'tunnel unknown.example:443': '502',
          'listWhileOpen 203.0.113.8:5025': 'closed',
        },
        { env: { ANTHROPIC_BASE_URL: 'http://localhost:11434', PIP_INDEX_URL: 'http://nexus.example:8081/simple' } },
      ),
      company: job(
        {
          'tunnel outside.example:443': '200',
          'http outside.example:80': '200',
          'tunnel nexus.example:443': '200',
          'tunnel alias.example:443': '403',
          'direct 127.0.0.1:3128': 'ECONNREFUSED',
          'tunnel 127.0.0.1:3128': '403',
        },
        { env: { HTTPS_PROXY: upstream, http_proxy: upstream, NO_PROXY: 'nexus.example' } },
      ),
      hook: hooked({ 'tunnel api.example:443': '200', 'direct 203.0.113.5:5025': 'ENETUNREACH' }),
      open: job({ 'direct psu.example:5025': '200' }, { env: { BENCHGATE_NETWORK: 'open' } }),
    }
    const hosts = path.join(scratch({ hosts: HOSTS }), 'hosts')
    const order = JSON.stringify({ ports: [80, 443, 3128, 5025, 8081, 11434, 40000], jobs })
    const driver = [process.execPath, '--import', 'tsx', inSupport('lan.ts'), order]
    const { stdout } = await execa('unshare', ['-rnm', 'sh', '-ec', SET_UP, findProgram('ip'), hosts, ...driver], {
      cwd: ROOT,
      env: { PATH: process.env.PATH },
      extendEnv: false,
    })
    const { instruments, services, company, hook, open } = JSON.parse(stdout)

    expect(JSON.parse(instruments.stdout)).toEqual(jobs.instruments.attempts)
    expect(instruments.reached).toEqual([])
    expect(instruments.stderr).toContain('refused a connection to alias.example:443: that is the instrument "psu".')
    expect(instruments.stderr).toMatch(/192.168.7.20:80, on the local network.*"network" in loop.yaml/)

    expect([JSON.parse(services.stdout), services.reached]).toEqual([
      jobs.services.attempts,
      [
        '203.0.113.80 443',
        '2001:db8::80 80',
        '127.0.0.1 11434',
        '192.168.7.9 8081',
        '203.0.113.80 80',
        '203.0.113.8 5025',
      ],
    ])
    expect([JSON.parse(company.stdout), company.reached.filter((each) => each !== '127.0.0.1 3128')]).toEqual([
      jobs.company.attempts,
      ['for outside.example:443 me:secret', 'for http://outside.example/', '192.168.7.9 443'],
    ])
    expect([JSON.parse(hook.stderr), hook.reached]).toEqual([jobs.hook.attempts, ['203.0.113.80 443']])
    // The mock instrument is there to be reached.
    expect([JSON.parse(open.stdout), open.reached.length]).toEqual([jobs.open.attempts, 1])
  })
})
