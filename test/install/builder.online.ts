import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import Ajv from 'ajv'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { BUILDER_VERSION, COMMAND_NODE } from '../../scripts/package.js'
import { inRoot, npm } from '../../scripts/programs.js'
import { scratch } from '../support/scratch'

test("electron-builder's own schema accepts its configuration, whose files are there", async () => {
  const cwd = scratch()
  const [program, ...args] = npm('pack', '--silent', '--prefer-offline', `app-builder-lib@${BUILDER_VERSION}`)
  await execa('tar', ['-xzf', (await execa(program, args, { cwd })).stdout, 'package/scheme.json'], { cwd })
  const schema = JSON.parse(readFileSync(path.join(cwd, 'package', 'scheme.json'), 'utf8'))
  const validate = new Ajv({ strict: false }).compile(schema)
  const config = parse(readFileSync(inRoot('electron-builder.yml'), 'utf8'))
  expect(validate(config), JSON.stringify(validate.errors)).toBe(true)
  expect(validate({ ...config, electronFuses: { runAsNod: true } })).toBe(false)

  const launchers = ['win', 'mac', 'linux'].flatMap((system) => config[system].extraResources).map(({ from }) => from)
  const files = [config.icon, ...launchers, ...config.deb.fpm.map((pair) => pair.split('=')[0])]
  expect(files.filter((file) => file !== COMMAND_NODE && !existsSync(inRoot(file)))).toEqual([])
  expect(launchers).toContain(COMMAND_NODE)
  expect(readFileSync(inRoot('src/main/hosts/electron/main.ts'), 'utf8')).toContain(`'${config.appId}'`)
})
