import { readSync, writeSync } from 'node:fs'
import type { LinuxPortBinding } from '@serialport/bindings-cpp'
import { hasCode } from '../../system/files'
import type { Life } from './life'

/** A read that gives less than this has most likely emptied the tty, whose buffer holds 4 KB. */
const DRAINED_BYTES = 1024

/**
 * Reads a port on the main thread, which its non-blocking descriptor allows. The binding sends each read to the thread
 * pool and back, and at 4 KB a read that trip costs more than parsing and storing the bytes does. One turn of the event
 * loop takes at most one buffer, so Stop is never kept waiting.
 */
export function readWhenReady(port: LinuxPortBinding, buffer: Buffer, life: Life): void {
  const take = (error: Error | null): void => {
    if (life.over || port.fd === null) return
    let filled = 0
    let failure: unknown = error
    try {
      for (let count = DRAINED_BYTES; count >= DRAINED_BYTES && filled < buffer.length; filled += count) {
        count = readSync(port.fd, buffer, filled, buffer.length - filled, null)
        // A tty that has hung up is always ready, and always empty.
        if (count === 0) failure = new Error('it was unplugged')
      }
    } catch (cause) {
      if (!hasCode(cause, 'EAGAIN', 'EINTR')) failure = cause
    }
    try {
      if (filled) life.data(Buffer.from(buffer.subarray(0, filled)))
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
