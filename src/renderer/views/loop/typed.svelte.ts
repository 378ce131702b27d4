import { perProject } from '../../core/per-project.svelte'
import type { Edits } from './start-form'

/** What has been typed in the Loop view, and not yet sent. */
export const typed = perProject({ steering: '', command: '', start: {} as Edits })
