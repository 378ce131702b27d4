// An MCP server with one tool, which answers with a variable of its own environment.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'

const server = new McpServer({ name: 'benchgate', version: '1' })
const text = `${process.argv[2]} ${process.env.BENCHGATE_AGENT_TOKEN}`
server.registerTool('status', { description: 'The status.' }, () => ({ content: [{ type: 'text', text }] }))
await server.connect(new StdioServerTransport())
