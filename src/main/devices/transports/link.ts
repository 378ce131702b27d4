export interface LinkEvents {
  data(bytes: Buffer): void
  /** The device went away. Called at most once, and never after `close`. */
  lost(cause: string): void
}

/** One connection to a device. It is never reopened, and queues nothing once it is lost or closed. */
export interface Link {
  write(bytes: Buffer): Promise<void>
  close(): Promise<void>
}

export type Connect = (events: LinkEvents) => Promise<Link>
