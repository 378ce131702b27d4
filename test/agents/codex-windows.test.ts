import { expect, test } from 'vitest'
import { windowsSandboxSettings } from '../../src/main/loop/agents/codex-windows'
import { readText } from '../../src/main/system/files'
import { scratch } from '../support/scratch'

test.each([
  [null, true],
  ['sandbox_mode = "workspace-write"\n# [windows]\n# sandbox = "elevated"\n', true],
  ['not TOML', true],
  ['\uFEFF[windows]\r\nsandbox = "elevated"\r\n', false],
  ["windows.sandbox = 'unelevated'", false],
  ['[features]\nelevated_windows_sandbox = true\n', false],
])('with the config.toml %j, Codex is given a sandbox on Windows: %s', async (config, given) => {
  const USERPROFILE = scratch(config === null ? {} : { '.codex/config.toml': config })
  const settings = await windowsSandboxSettings({ env: { USERPROFILE }, read: readText })
  expect(settings).toEqual(given ? ['windows.sandbox="unelevated"'] : [])
})
