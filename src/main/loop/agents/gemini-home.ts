import { copyFile, mkdir, readdir, stat, symlink } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import stripJsonComments from 'strip-json-comments'
import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import { type Launch, SERVER_NAME, TOOL_MS } from './adapter'

const SETTINGS = path.join('.gemini', 'settings.json')
/** Without the list of trusted folders, the workspace's own settings, and their hooks, are not loaded. */
const LEFT_OUT = ['settings.json', 'trustedFolders.json', 'projects.json', 'tmp', 'history']

const section = z.looseObject({}).optional()
const schema = z.looseObject({ security: section, tools: section })

/** Uses a link, so that the file is read with the agent's rights. On Windows few users may create one. */
async function lend(from: string, to: string): Promise<void> {
  if (process.platform !== 'win32') return symlink(from, to)
  const found = await stat(from).catch(() => null)
  if (found) await (found.isDirectory() ? symlink(from, to, 'junction') : copyFile(from, to))
}

function parse(text: string, file: string): z.infer<typeof schema> {
  try {
    return schema.parse(JSON.parse(stripJsonComments(text).trim() || '{}'))
  } catch {
    throw new BenchError('input', `${file} is not valid JSON.`, 'Correct it.')
  }
}

/**
 * Gemini CLI takes an MCP server only from the user's settings, the workspace's, or a file that root owns. So the
 * turn's folder becomes its home, with the user's login, and the user's settings merged with ours.
 */
export async function prepareHome({ turn, confined, env, folder, read, save }: Launch): Promise<void> {
  const home = env.GEMINI_CLI_HOME || env.HOME || os.homedir()
  const names = (await readdir(path.join(home, '.gemini')).catch(() => [])).filter((name) => !LEFT_OUT.includes(name))
  await mkdir(path.join(folder, '.gemini'))
  for (const name of ['.env', '.agents', ...names.map((each) => path.join('.gemini', each))]) {
    await lend(path.join(home, name), path.join(folder, name))
  }
  const file = path.join(home, SETTINGS)
  const own = parse((await read(file)) ?? '', file)
  await save(SETTINGS, {
    ...own,
    security: { ...own.security, folderTrust: { enabled: true } },
    // Its sandbox is a container, which cannot be started from inside bubblewrap.
    tools: { ...own.tools, ...(confined && { sandbox: false }) },
    mcpServers: turn.mcp ? { [SERVER_NAME]: { ...turn.mcp, trust: true, timeout: TOOL_MS } } : {},
  })
}
