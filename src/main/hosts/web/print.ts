import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { pipeline } from 'node:stream/promises'

const SCRIPT = "addEventListener('load', () => print())"
/** The tab has an origin of its own, so it cannot reach the console, and its print dialog does not hold up Stop. */
const POLICY = [
  'sandbox allow-scripts allow-modals',
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
  `script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`,
].join('; ')

/** Sends a report that opens the browser's print dialog. The script comes first, as the report itself forbids any. */
export async function sendToPrint(response: ServerResponse, report: string | null): Promise<void> {
  if (!report) {
    response.writeHead(404).end('This report is no longer offered. Press Print in the console again.')
    return
  }
  // Chromium refuses a sandboxed page that has an opener policy.
  response.removeHeader('Cross-Origin-Opener-Policy')
  response.writeHead(200, {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': POLICY,
    'Cache-Control': 'no-store',
  })
  response.write(`<!doctype html><script>${SCRIPT}</script>`)
  // A failure breaks the connection, which the browser shows.
  await pipeline(createReadStream(report), response).catch(() => {})
}
