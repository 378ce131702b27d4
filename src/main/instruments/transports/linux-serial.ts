import { readSync, writeSync } from 'node:fs'
import type { LinuxPortBinding } from '@serialport/bindings-cpp'
import { hasCode } from '../../system/files'
import type { Life } from './life'

/** A read that gives less than this has most likely emptied the tty, whose buffer holds 4 KB. */
const DRAINED_BYTES = 1024
/** A turn of the event loop that takes more than this has found the sender waiting. */
const FLOOD_BYTES = 8192

/**
 * Reads a port on the main thread, which its non-blocking descriptor allows. The binding sends each read to the thread
 * pool and back, and at 4 KB a read that trip costs more than parsing and storing the bytes does. One turn of the event
 * loop takes at most one buffer, so Stop is never kept waiting.
 *
 * A turn's bytes are handed on together, so that their frames are spread over the time in which they came. In a flood
 * each read is handed on by itself, and the kernel refills the tty on another core while that is being parsed.
 */
export function readWhenReady(port: LinuxPortBinding, buffer: Buffer, life: Life): void {
  let flooded = false
  const take = (error: Error | null): void => {
    // A buffer of its own spares a flood's bytes from being copied.
    const into = flooded ? Buffer.allocUnsafe(buffer.length) : buffer
    let [filled, given] = [0, 0]
    let failure: unknown = error
    const give = (): void => {
      const bytes = into.subarray(given, filled)
      given = filled
      if (bytes.length) life.data(into === buffer ? Buffer.from(bytes) : bytes)
    }
    try {
      for (let count = DRAINED_BYTES; count >= DRAINED_BYTES && filled < buffer.length;) {
        if (life.over || port.fd === null) return
        try {
          count = readSync(port.fd, into, filled, buffer.length - filled, null)
        } catch (cause) {
          if (!hasCode(cause, 'EAGAIN', 'EINTR')) failure = cause
          break
        }
        // A tty that has hung up is always ready, and always empty.
        if (count === 0) failure = new Error('it was unplugged')
        filled += count
        if (flooded) give()
      }
      give()
      flooded = filled > FLOOD_BYTES
      if (failure) life.lose(failure)
      else if (!life.over) port.poller.once('readable', take)
    } catch (cause) {
      life.lose(cause)
    }
  }
  port.poller.once('readable', take)
}

/** Writes what the port takes at once, and gives the rest. A safe list then never queues behind the disk in the pool. */
export function writeAtOnce({ fd }: LinuxPortBinding, bytes: Buffer): Buffer {
  try {
    return fd === null ? bytes : bytes.subarray(writeSync(fd, bytes))
  } catch {
    // The binding waits for a port that is full, and reports one that has failed.
    return bytes
  }
}
