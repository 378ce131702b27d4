// What a test's scripted agent can do. It is a real process, and reaches Benchgate's tools through `benchgate mcp`.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'

async function connect() {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js')
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js')
  const { mcpServers } = JSON.parse(readFileSync(process.env.BENCHGATE_MCP_CONFIG, 'utf8'))
  const client = new Client({ name: 'scripted', version: '1' })
  await client.connect(new StdioClientTransport(mcpServers.benchgate))
  return client
}

export async function act(script) {
  let client
  const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : '')
  const write = (file, text) => (mkdirSync(path.dirname(file), { recursive: true }), writeFileSync(file, text))
  await script({
    role: process.env.BENCHGATE_ROLE,
    iteration: Number(process.env.BENCHGATE_ITERATION),
    prompt: readFileSync(0, 'utf8'),
    read,
    write,
    append: appendFileSync,
    remove: (file) => rmSync(file, { recursive: true, force: true }),
    replace: (file, from, to) => write(file, read(file).replace(from, to)),
    claim: () => appendFileSync('SHARED_TASK_NOTES.md', '\nALL_WORK_STREAMS_COMPLETE\n'),
    /** Calls a tool, and prints its reply for the transcript. */
    tool: async (name, input = {}) => {
      const { structuredContent } = await (await (client ??= connect())).callTool({ name, arguments: input })
      console.log(`${name}: ${JSON.stringify(structuredContent)}`)
      return structuredContent
    },
    hang: () => new Promise(() => setInterval(() => {}, 1000)),
  })
  await (await client)?.close()
}
