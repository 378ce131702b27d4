// The operator's word on how the procedures are read.
import { BenchError } from '../../../shared/errors'
import { readSettings, type SiteSettings, writeSettings } from '../../station/settings'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { stepsOf } from '../core/project'

async function changeSettings(core: Core, change: (settings: SiteSettings) => Partial<SiteSettings>): Promise<null> {
  const settings = await readSettings(core.site)
  await writeSettings(core.site, { ...settings, ...change(settings) })
  await core.refresh()
  return null
}

export const READING_HANDLERS: Handlers<'procedure.choose' | 'procedure.decide', { core: Core }> = {
  'procedure.choose': ({ core }, { kind, sections: ids }) =>
    core.change(async (project) => {
      const unknown = ids?.find((id) => !project.sections.some((section) => section.id === id))
      if (unknown) throw new BenchError('input', `There is no section ${unknown}.`, 'Pick one from the list.')
      return changeSettings(core, ({ sections }) => ({ sections: { ...sections, [kind]: ids ?? undefined } }))
    }),
  'procedure.decide': ({ core }, { passages, isStep }) =>
    core.change(async ({ rulings, procedures }) => {
      const known = new Set([...rulings.map(({ key }) => key), ...stepsOf(procedures).map(({ passage }) => passage)])
      if (!passages.every((key) => known.has(key)))
        throw new BenchError('input', 'That text has changed since it was shown.', 'Look at it again.')
      return changeSettings(core, ({ decisions }) => {
        const others = Object.entries(decisions).filter(([key]) => !passages.includes(key))
        const decided = isStep === null ? [] : passages.map((key) => [key, isStep] as const)
        return { decisions: Object.fromEntries([...others, ...decided]) }
      })
    }),
}
