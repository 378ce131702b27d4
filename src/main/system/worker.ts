import { availableParallelism } from 'node:os'
import path from 'node:path'
import { type MessagePort, SHARE_ENV, Worker } from 'node:worker_threads'
import { BenchError, type Failure, toFailure } from '../../shared/errors'

type Job = (...args: never[]) => unknown
type Remote<F extends Job> = (...args: Parameters<F>) => Promise<Awaited<ReturnType<F>>>

/** Cloning an error drops its class and its own fields, such as a system error's `code`. */
type Thrown = { failure: Failure } | { message: string; fields: object }

/** An argument that is a function stays where it is. `callbacks` has the name that it is called by, at its index. */
type Call = { id: number; name: string; args: unknown[]; callbacks: (string | null)[] }
type Answer = { id: number; value: unknown } | { id: number; thrown: Thrown }

const jobs = new Map<string, Job>()
let script: string | null = null
let wanted = false
let running: { worker: Worker; channel: Channel } | null = null

function toThrown(error: unknown): Thrown {
  if (error instanceof BenchError) return { failure: toFailure(error) }
  const fields = Object.entries(error ?? {}).filter(([, value]) => !(value instanceof Object))
  return { message: toFailure(error).message, fields: Object.fromEntries(fields) }
}

const fromThrown = (thrown: Thrown): unknown =>
  'failure' in thrown ? BenchError.from(thrown.failure) : Object.assign(new Error(thrown.message), thrown.fields)

/** One end of the link between the two threads. Either end can call the other. */
class Channel {
  readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>()
  private lastId = 0

  constructor(private readonly port: Worker | MessagePort) {
    port.on('message', (message: Call | Answer) =>
      'name' in message ? void this.answer(message) : this.settle(message),
    )
  }

  async call(name: string, given: unknown[]): Promise<unknown> {
    const id = ++this.lastId
    const callbacks = given.map((arg, at) => (typeof arg === 'function' ? `${name} ${id} ${at}` : null))
    const args = given.map((arg, at) => (callbacks[at] ? null : arg))
    this.port.postMessage({ id, name, args, callbacks } satisfies Call)
    callbacks.forEach((callback, at) => callback && jobs.set(callback, given[at] as Job))
    try {
      return await new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }))
    } finally {
      this.waiting.delete(id)
      for (const callback of callbacks) if (callback) jobs.delete(callback)
    }
  }

  private async answer({ id, name, args, callbacks }: Call): Promise<void> {
    const given = callbacks.map((callback, at) =>
      callback ? (...told: unknown[]) => this.call(callback, told) : args[at],
    )
    try {
      const job = jobs.get(name)
      if (!job) throw new Error(`The worker thread has no job "${name}".`)
      this.port.postMessage({ id, value: await job(...(given as never[])) } satisfies Answer)
    } catch (error) {
      this.port.postMessage({ id, thrown: toThrown(error) } satisfies Answer)
    }
  }

  private settle(answer: Answer): void {
    const call = this.waiting.get(answer.id)
    if ('thrown' in answer) call?.reject(fromThrown(answer.thrown))
    else call?.resolve(answer.value)
  }
}

/** A worker that dies, as when it runs out of memory, fails its jobs. The next job starts another. */
function start(file: string): NonNullable<typeof running> {
  const worker = new Worker(file, { env: SHARE_ENV })
  const channel = new Channel(worker)
  let cause = 'it ended'
  worker.on('error', (error) => (cause = toFailure(error).message))
  worker.on('exit', () => {
    running = null
    for (const { reject } of channel.waiting.values()) reject(new Error(`The worker thread failed: ${cause}`))
  })
  return { worker, channel }
}

async function run(name: string, job: Job, args: unknown[]): Promise<unknown> {
  if (!script || !wanted) {
    // Copied all the same, so that a job behaves alike on either thread.
    const copies = args.map((arg) => (typeof arg === 'function' ? arg : structuredClone(arg)))
    return structuredClone(await job(...(copies as never[])))
  }
  const { worker, channel } = (running ??= start(script))
  worker.ref()
  try {
    return await channel.call(name, args)
  } finally {
    if (channel.waiting.size === 0) worker.unref()
  }
}

/**
 * Gives the same functions, to be run off the thread that serves Stop. Their arguments and results are copied, so
 * they must be plain data and small. hosts/worker.ts must import the module that calls this.
 */
export function inWorker<T extends Record<string, Job>>(given: T): { [Name in keyof T]: Remote<T[Name]> } {
  const entries = Object.entries(given).map(([name, job]) => {
    jobs.set(name, job)
    return [name, (...args: unknown[]) => run(name, job, args)]
  })
  return Object.fromEntries(entries) as { [Name in keyof T]: Remote<T[Name]> }
}

/** A built program names its worker's script. Run from its source, it has none, and jobs stay on their caller's thread. */
export function setWorkerScript(file: string): void {
  script = file
}

/** For a process that may drive the bench. Any other has no Stop to serve, and is spared the thread's start. */
export function useWorker(): void {
  wanted = true
}

/**
 * Starts one of the scripts beside the worker's, for work that its caller can also do by itself. Gives the function that
 * ends it, or null where there is no script or no core for it. `gone` is called however it ends.
 */
export function startThread(name: string, workerData: unknown, gone: () => void): (() => void) | null {
  if (!script || availableParallelism() < 2) return null
  const thread = new Worker(path.join(path.dirname(script), `${name}.js`), { workerData })
  thread.on('error', gone).on('exit', gone).unref()
  return () => void thread.terminate()
}

/** False in the worker itself, and in a process that cannot drive the bench. */
export const servesStop = (): boolean => wanted

/** The worker's side. */
export function serveJobs(port: MessagePort): void {
  new Channel(port)
}
