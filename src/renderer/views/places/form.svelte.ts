import { perProject } from '../../core/per-project.svelte'

/** What the operator has picked and typed for the next validation on places. */
export const form = perProject({ picked: [] as string[], serials: {} as Record<string, string>, lot: '', variant: '' })
