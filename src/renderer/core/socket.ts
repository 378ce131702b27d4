import type { Bridge, Message, Reply, Request, Update } from '../../shared/api'

const RETRY_MS = 1000
const SECRET_KEY = 'benchgate.secret'
const LOST: Reply = {
  ok: false,
  error: {
    code: 'internal',
    message: 'The console has no contact with Benchgate.',
    next: 'If anything is powered, switch it off by hand.',
  },
}

/** Moves the launch secret out of the address bar, and keeps it for reloads of this tab. */
function takeSecret(): string {
  if (location.hash.length > 1) {
    sessionStorage.setItem(SECRET_KEY, location.hash.slice(1))
    history.replaceState(null, '', location.pathname)
  }
  return sessionStorage.getItem(SECRET_KEY) ?? ''
}

/** A bridge over the web host's socket. A call made without contact fails at once, and is never sent later. */
export function socketBridge(onContact: (up: boolean) => void): Bridge {
  const listeners = new Set<(update: Update) => void>()
  const waiting = new Map<number, (reply: Reply) => void>()
  let lastId = 0
  let socket = open()

  function open(): WebSocket {
    const next = new WebSocket(`ws://${location.host}/socket?secret=${encodeURIComponent(takeSecret())}`)
    next.onopen = () => onContact(true)
    next.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as Message
      if ('update' in message) return listeners.forEach((listener) => listener(message.update))
      waiting.get(message.id)?.(message.reply)
      waiting.delete(message.id)
    }
    next.onclose = () => {
      onContact(false)
      waiting.forEach((settle) => settle(LOST))
      waiting.clear()
      setTimeout(() => (socket = open()), RETRY_MS)
    }
    return next
  }

  return {
    invoke(method, params) {
      if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(LOST)
      const request: Request = { id: ++lastId, method, params }
      socket.send(JSON.stringify(request))
      return new Promise((settle) => waiting.set(request.id, settle))
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}
