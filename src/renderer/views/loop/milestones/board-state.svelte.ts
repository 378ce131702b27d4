import { perProject } from '../../../core/per-project.svelte'

/** Whether the board is shown by itself, and which milestone is selected. It outlasts a visit to another view. */
export const board = perProject<{ shown: boolean; selected: string | null }>({ shown: false, selected: null })

/** Text that has been typed but not submitted, so that closing a dialog loses nothing. */
export const drafts = perProject<Record<string, string>>({})

/** The name that has been typed for a new milestone, as its folder is named. */
export const typedName = (): string => (drafts.name ?? '').trim().replace(/\s+/g, '-')
