<script lang="ts">
  import type { JudgedRequirement } from '../../shared/model/project'
  import Status from './Status.svelte'
  import Tag from './Tag.svelte'

  let { requirement }: { requirement: JudgedRequirement } = $props()
  const { status, basis, passedInSimulation, statusText, note } = $derived(requirement)
</script>

<span class="row" title={note ?? `Written as: ${statusText}`}>
  <Status value={status} />
  {#if basis === 'stale'}
    <Tag tone="warn">stale</Tag>
  {:else if basis !== 'stated'}
    <Tag>{basis === 'carried' ? 'carried forward' : basis}</Tag>
  {/if}
  {#if passedInSimulation && status !== 'PASS'}<Tag tone="sim">passed in simulation</Tag>{/if}
</span>
