import type { Header } from '../../capture/arrow'
import { runFolder } from '../../evidence/artifacts'
import type { OpenCapture } from '../../procedure/capturing'
import { writableInside } from '../../system/paths'
import type { Core } from '../core/core'

/** The files of a run's captures. Each can be charted while it is written. */
export class RunCaptures {
  private readonly all: OpenCapture[] = []

  constructor(
    private readonly core: Core,
    private readonly run: string,
  ) {}

  async open(header: Header): Promise<OpenCapture> {
    const { CaptureWriter } = await import('../../capture/writer')
    const { site, series } = this.core
    const source = `${runFolder(this.run)}/capture-${this.all.length + 1}.arrows`
    const writer = CaptureWriter.toFile(await writableInside(site.root, source), header)
    series.live.set(source, writer)
    let closed: Promise<void> | undefined
    const capture = {
      source,
      writer,
      close: () => (closed ??= writer.close().then(() => void series.live.delete(source))),
    }
    this.all.push(capture)
    return capture
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.all.map(({ close }) => close()))
  }
}
