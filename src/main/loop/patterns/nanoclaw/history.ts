import path from 'node:path'
import { z } from 'zod'
import type { ClawEntry } from '../../../../shared/model/claw'
import { readStored, VERSION_1, writeStored } from '../../../station/stored'
import { sha256 } from '../../../system/files'
import { quoted } from '../../../workspace/editing/rich'
import { section } from '../../prompts'
import type { ActiveLoop } from '../../active-loop'

const SHOWN = 50
const TOLD_CHARS = 12_000
const REPLY_CHARS = 8000

const schema = z.object({
  version: VERSION_1,
  name: z.string(),
  entries: z.array(z.object({ number: z.int(), at: z.string(), command: z.string(), reply: z.string().nullable() })),
})

/** The commands and results of one named session. It is stored in the station, so no agent can edit it. */
export class History {
  private constructor(
    private readonly loop: ActiveLoop,
    private readonly file: string,
    private readonly entries: ClawEntry[],
  ) {}

  static async open(loop: ActiveLoop): Promise<History> {
    const file = path.join(loop.store.folder, 'claw', `${sha256(loop.config.clawSession).slice(0, 16)}.json`)
    const { entries = [] } = (await readStored(file, schema)) ?? {}
    for (const entry of entries) entry.reply ??= 'Benchgate ended before this was done. What it had done is kept.'
    const history = new History(loop, file, entries)
    history.show()
    return history
  }

  async add(command: string): Promise<ClawEntry> {
    const entry = { number: this.entries.length + 1, at: new Date().toISOString(), command, reply: null }
    this.entries.push(entry)
    await this.save()
    return entry
  }

  async answer(entry: ClawEntry, reply: string): Promise<void> {
    entry.reply =
      reply.length > REPLY_CHARS ? `${reply.slice(0, REPLY_CHARS / 2)}\n…\n${reply.slice(-REPLY_CHARS / 2)}` : reply
    await this.save()
  }

  private async save(): Promise<void> {
    this.show()
    await writeStored(this.file, { version: 1, name: this.loop.config.clawSession, entries: this.entries })
  }

  /** Shows the history to the operator, and adds it to each agent's briefing. */
  private show(): void {
    const { loop, entries } = this
    const { clawSession, inner } = loop.config
    loop.run.claw = { session: clawSession, inner, entries: entries.slice(-SHOWN) }
    const told = entries
      .filter(({ command, reply }) => reply !== null && !/^\/?(help|status|exit|quit|\?)$/i.test(command))
      .map(({ command, reply }) => `> ${command}\n${reply}`)
      .join('\n\n')
    loop.extraBriefing = section("Earlier at the operator's prompt", [told && quoted(told.slice(-TOLD_CHARS))])
    loop.host.changed()
  }
}
