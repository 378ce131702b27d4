import type { Component } from 'svelte'
import type { LoopRun, Pattern } from '../../../shared/model/loop'
import Graph from './Graph.svelte'
import Variants from './Variants.svelte'
import Milestones from './milestones/Board.svelte'
import Claw from './Claw.svelte'
import Pulls from './Pulls.svelte'

export interface BoardProps {
  run: LoopRun
  /** Shows an iteration's transcript, code checks and changes. */
  onpick(iteration: number): void
}

/** What a pattern shows beside the list of iterations. */
export const BOARDS: Partial<Record<Pattern, { label: string; component: Component<BoardProps> }>> = {
  infinite: { label: 'Variants', component: Variants },
  ralphinho: { label: 'Graph', component: Graph },
  milestone: { label: 'Milestones', component: Milestones },
  continuous: { label: 'Pull requests', component: Pulls },
  nanoclaw: { label: 'Prompt', component: Claw },
}
