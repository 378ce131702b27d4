import os from 'node:os'
import path from 'node:path'
import type { Method, Params, Results } from '../../../shared/api'
import { call } from '../../../shared/call'
import type { BenchView } from '../../../shared/model/bench'
import { attach, type Attachment, type AttachOptions } from '../attach'
import { guardianOf, type Installation } from '../host'
import type { Terminal } from './terminal'

export const EXIT = { good: 0, notPassed: 1, badInput: 2, refused: 3 } as const
export type ExitCode = number

/** What every command is given. */
export class Context {
  constructor(
    readonly installation: Installation,
    readonly folder: string,
    readonly terminal: Terminal,
  ) {}

  get resources(): string {
    return path.join(this.installation.root, 'resources')
  }

  async attached<T>(use: AttachOptions['use'], job: (workspace: Attachment) => Promise<T>): Promise<T> {
    const workspace = await attach(this.folder, {
      resources: this.resources,
      guardian: guardianOf(this.installation),
      use,
    })
    try {
      return await job(workspace)
    } finally {
      await workspace.close('closed')
    }
  }

  /** Makes one call. The workspace is not held while the operator reads and thinks. */
  call<M extends Method>(use: AttachOptions['use'], method: M, params: Params<M>): Promise<Results[M]> {
    return this.attached(use, (workspace) => call(workspace, method, params))
  }
}

export const loginName = (): string => os.userInfo().username

export const isTroubled = (state: BenchView['state'] | null): boolean => state === 'UNCONFIRMED' || state === 'UNKNOWN'

export function describeBench({
  state,
  devices,
  interruption,
}: Pick<BenchView, 'state' | 'devices'> & Partial<BenchView>): string[] {
  const driven = devices.filter((device) => device.state !== 'IDLE')
  return [
    `Bench: ${state}`,
    ...driven.map((device) => `  ${device.name}: ${device.state}. ${device.detail}`),
    ...(interruption ? ['Benchgate last ended with the bench armed. Nothing runs until `benchgate reconcile`.'] : []),
  ]
}
