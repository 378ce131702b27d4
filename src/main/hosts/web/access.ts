import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

/** Any port will do, since an SSH tunnel may end on another. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i

/** The page carries its own content security policy. Only a header can forbid framing. */
export const SECURITY_HEADERS = {
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
}

/** A site that has pointed its own name at 127.0.0.1 still sends that name. */
export function namesLoopback({ headers }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(headers.host ?? '')
}

/** Whether a request comes from the page that this server gave out, opened with its secret. */
export function isOwnPage(request: IncomingMessage, offered: string, secret: string): boolean {
  return (
    namesLoopback(request) &&
    request.headers.origin === `http://${request.headers.host}` &&
    timingSafeEqual(digest(offered), digest(secret))
  )
}

/** Whether a request for the socket comes from the console's own page, opened with this launch's secret. */
export function mayConnect(request: IncomingMessage, secret: string): boolean {
  const [path, query] = (request.url ?? '').split('?')
  return path === '/socket' && isOwnPage(request, new URLSearchParams(query).get('secret') ?? '', secret)
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}
