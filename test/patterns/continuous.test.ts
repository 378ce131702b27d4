import { expect, test } from 'vitest'
import { addressOf } from '../../src/main/loop/patterns/continuous/address'
import { forecastOf } from '../../src/main/loop/patterns/continuous/workflows'

test.each([
  ['git@github.com:acme/rail.git', {}, 'https://api.github.com'],
  ['ssh://git@ssh.github.com:443/acme/rail', {}, 'https://api.github.com'],
  ['https://me:secret@GitHub.com/acme/rail.git/', {}, 'https://api.github.com'],
  ['https://acme.ghe.com/acme/rail', {}, 'https://api.acme.ghe.com'],
  ['ssh://git@git.example:2222/acme/rail.git', {}, 'https://git.example/api/v3'],
  [
    'git@git.example:acme/rail',
    { GITHUB_API_URL: 'https://git.example:8443/api/v3/' },
    'https://git.example:8443/api/v3',
  ],
  ['work:acme/other', { GH_REPO: 'acme/rail' }, 'https://api.github.com'],
  ['C:\\acme\\rail', {}, null],
  ['/acme/rail.git', {}, null],
])('the remote %s has its API at the right place', (remote, env, api) => {
  expect(addressOf(remote, env)).toEqual(api && expect.objectContaining({ api, repository: 'acme/rail' }))
})

test.each([
  ['on: push', 'sure'],
  ['\uFEFFon:\r\n  push: { branches: [main] }\r\n  pull_request:\r\n  schedule: [{ cron: x }]\r\n', 'sure'],
  ['on: { pull_request: { branches: [main] } }', 'sure'],
  ['on: { pull_request: { paths: [src/**] } }', 'maybe'],
  ['on: [', 'maybe'],
  ['on: workflow_dispatch', 'no'],
])('whether the workflow %j runs is %s', (text, outlook) => expect(forecastOf(text, 'main')).toBe(outlook))
