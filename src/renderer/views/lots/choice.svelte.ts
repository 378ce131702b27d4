import { perProject } from '../../core/per-project.svelte'

interface Choice {
  /** Null until the operator has named one: the lot that was tested last is then meant. */
  lot: string | null
  /** Empty until the operator has picked one. */
  variant: string
  /** The unit that was last entered, with the run before it, whose result must not be taken for its own. */
  entered: { after: string | undefined; starting: boolean } | null
}

/** The lot and the variant that the operator is testing. */
export const choice = perProject<Choice>({ lot: null, variant: '', entered: null })
