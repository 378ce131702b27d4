import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { readProcedures } from '../../src/main/procedure/reading/procedures'
import { checkWorkspace } from '../../src/main/workspace/check'
import { readWorkspace } from '../../src/main/workspace/read'

export const FIXTURES = path.join(import.meta.dirname, '../fixtures/workspaces')
export const NAMES = ['co2-hid-logger', 'filter-wheel', 'turbo-pump', 'uv-curing-lamp']

export function put(root, files) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true })
    writeFileSync(path.join(root, file), content)
  }
  return root
}

export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'banc d’essai é ')))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  return put(root, files)
}

export function copyOf(name) {
  const root = folder()
  cpSync(path.join(FIXTURES, name), root, { recursive: true })
  return root
}

export const textAt = (root, file, encoding = 'utf8') => readFileSync(path.join(root, file), encoding)
export const reading = async (root) => (await readWorkspace(root)).reading
export const procedures = async (root, chosen = {}) => readProcedures(await readWorkspace(root), chosen)
export const problems = async (root, signed = []) =>
  checkWorkspace(await readWorkspace(root), { signedEvidence: new Set(signed) })
