import { perProject } from '../../core/per-project.svelte'

/** The reasons typed for each finding. They outlast the dialog, which is closed to look at a record. */
export const typedReasons = perProject<Record<string, string>>({})
