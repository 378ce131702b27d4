import { expect, test } from 'vitest'
import { parseConfig } from '../../src/main/loop/config'
import { instrumentsIn } from '../../src/main/loop/network/instruments'
import { upstreamOf } from '../../src/main/loop/network/proxy'
import { endpointOf, refusalOf } from '../../src/main/loop/network/rules'
import { servicesOf } from '../../src/main/loop/network/services'
import { scratch } from '../support/scratch'

const SURROUNDINGS = {
  instruments: [
    { host: 'psu.example', addresses: ['203.0.113.5', '2001:db8::5'], port: 5025, label: 'psu' },
    { host: '10.0.0.6', addresses: ['10.0.0.6'], port: 111, label: 'dmm' },
    { host: '127.0.0.1', addresses: ['127.0.0.1'], port: 4001, label: 'ser2net' },
  ],
  services: ['localhost:11434', 'localhost:4001', 'http://nexus.example:8081', '10.0.0.6:8081'].map(endpointOf),
  interfaces: ['127.0.0.1/8', '198.51.100.2/24', 'fe80::2/64'],
}

test.each([
  ['api.example:443', ['203.0.113.80'], null],
  ['api.example:8443', ['2001:db8::80'], null],
  ['known-only-to-the-proxy.example:443', [], null],
  ['PSU.example.:443', [], 'psu'],
  ['alias.example:443', ['203.0.113.80', '203.0.113.5'], 'psu'],
  ['203.0.113.5:80', null, 'psu'],
  ['0xcb.0.113.5:80', null, 'psu'],
  ['3405803781:80', null, 'psu'],
  ['[::ffff:203.0.113.5]:80', null, 'psu'],
  ['[64:ff9b::cb00:7105]:80', null, 'psu'],
  ['[2001:DB8:0:0:0:0:0:5]:80', null, 'psu'],
  ['10.0.0.6:443', null, 'dmm'],
  ['10.0.0.6:8081', null, 'dmm'],
  ['localhost:4001', ['::1'], 'ser2net'],
  ['198.51.100.2:4001', null, 'ser2net'],
  ['127.0.0.1:11434', null, null],
  ['[::1]:11434', null, null],
  ['127.0.0.1:40000', null, 'this computer'],
  ['0.0.0.0:443', null, 'this computer'],
  ['[::]:443', null, 'this computer'],
  ['198.51.100.2:443', null, 'this computer'],
  ['back.example:443', ['::ffff:127.0.0.1'], 'this computer'],
  ['nexus.example:8081', ['10.0.0.9'], null],
  ['pypi.example:443', ['10.0.0.9'], null],
  ['nexus.example:5025', ['10.0.0.9'], 'the local network'],
  ['relay.local:80', ['fe80::7%eth0'], 'the local network'],
  ['198.51.100.7:80', null, 'the local network'],
])('%s, at %j, is refused as %s', (written, addresses, cause) => {
  const endpoint = endpointOf(written)
  const refusal = refusalOf({ ...endpoint, addresses: addresses ?? [endpoint.host] }, SURROUNDINGS)
  expect(refusal).toEqual(cause && expect.stringMatching(`(that is|on) ${cause}\\.`))
})

test.each([
  ['tcp: PSU.lab', 'psu.lab 5025'],
  ['modbus-tcp: { host: "fd00:0::5" }', 'fd00::5 502'],
  ['vxi11: scope', 'scope 111'],
  ['rfc2217: rfc2217://ports.lab:4001', 'ports.lab 4001'],
  ['visa: TCPIP0::dmm::5025::SOCKET', 'dmm 5025'],
  ['visa: ASRLsocket://ports:7000::INSTR', 'ports 7000'],
  ['visa: TCPIP::scope::hislip0::INSTR', 'scope null'],
  ['external: The relay at http://203.0.113.9/on.', '203.0.113.9 null'],
  ['external: chamber.local', 'chamber.local null'],
  ['tcp: [203.0.113.9:23', '203.0.113.9 23'],
])('%s is an instrument, also beside a faulty device', (line, expected) => {
  const text = `devices:\n  faulty: { tpc: x } # was 203.0.113.1\n  mine:\n    ${line}\n    description: See https://maker.example\n`
  expect([...new Set(instrumentsIn(text).map(({ host, port }) => `${host} ${port}`))]).toEqual([expected])
})

test("services come from the user's settings, and a proxy or an instrument's variable is none", async () => {
  const HOME = scratch({
    '.claude/settings.json': '{"env":{"HTTPS_PROXY":"http://no:1","ANTHROPIC_BASE_URL":"http://claude:1"}}',
    '.codex/config.toml': '# base_url = "http://no:2"\nbase_url = "http://[::1]:2/v1"\nurl = "http://no:3"\n',
    '.npmrc': 'https-proxy=http://no:4\r\n@acme:registry=http://npm:3/npm-proxy/\r\n',
    '.condarc': 'proxy_servers:\n  http: http://no:5\nchannels:\n  - http://conda:4/forge\n',
    '.cargo/config.toml': '[source.mine]\nregistry = "sparse+http://cargo/"\n',
  })
  const variables = { OLLAMA_HOST: 'ollama:5', GOPROXY: 'http://go:6,direct', PSU_URL: 'http://no:7' }
  const found = await servicesOf({ HOME, PIP_CONFIG_FILE: `${HOME}/none`, http_proxy: 'http://no:8', ...variables })
  expect(found.map(({ host, port }) => `${host} ${port}`).sort()).toEqual(
    ['claude 1', '::1 2', 'npm 3', 'conda 4', 'cargo 80', 'ollama 5', 'go 6'].sort(),
  )
})

test.each([
  ['api.example:443', '', true],
  ['a.corp.example:443', 'localhost, .corp.example', false],
  ['a.corp.example:443', 'corp.example', false],
  ['notcorp.example:443', 'corp.example', true],
  ['corp.example:443', 'corp.example:8081', true],
  ['10.1.2.3:443', '::1,10.0.0.0/8', false],
  ['api.example:443', '*', false],
])("%s, with NO_PROXY=%s, goes through the user's proxy: %s", (target, NO_PROXY, through) => {
  const upstream = upstreamOf(endpointOf(target), false, { HTTPS_PROXY: 'proxy:3128', NO_PROXY })
  expect(upstream).toBe(through ? 'http://proxy:3128' : null)
})

test('loop.yaml names further servers, each with its port', () => {
  expect(parseConfig('network: [localhost:5432, http://Nexus/]').network).toEqual([
    { host: 'localhost', port: 5432 },
    { host: 'nexus', port: 80 },
  ])
  expect(() => parseConfig('network: [nexus]')).toThrow(/with its port/)
})
