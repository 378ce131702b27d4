<!-- An agent's draft of a contract, and the button that accepts the text that is shown. -->
<script lang="ts">
  import type { Milestone } from '../../../../shared/model/milestone'
  import { app } from '../../../core/state.svelte'
  import { Query, Task } from '../../../core/task.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import { drafts } from './board-state.svelte'

  let { milestone }: { milestone: Milestone } = $props()

  const { name, summary } = $derived(milestone)
  const contract = new Query(() => (void milestone, app.call('milestone.paper', { name, file: 'CONTRACT.md' })))
  const cost = $derived(drafts[`cost ${name}`])
  const task = new Task()
  const accept = (): Promise<unknown> => app.call('milestone.accept', { name, contract: contract.value ?? '' })
</script>

<div class="row">
  <p class="grow" role="status">{summary}{cost ? ` Cost: ${cost}.` : ''}</p>
  <button class="primary" disabled={task.busy || !contract.value} onclick={() => task.run(accept)}>
    Accept the contract
  </button>
</div>
<FailureNotice failure={task.failure ?? contract.failure} />
<textarea class="mono small grow" aria-label="The drafted contract" rows="10" readonly value={contract.value}
></textarea>
