import { perProject } from '../../../core/per-project.svelte'

/** Where the operator is among the milestones. It outlasts a visit to another view. */
export const place = perProject<{ onBoard: boolean; name: string | null }>({ onBoard: false, name: null })

/** Text that has been typed but not submitted, so that closing a dialog loses nothing. */
export const drafts = perProject<Record<string, string>>({})
