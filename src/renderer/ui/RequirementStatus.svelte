<script lang="ts">
  import { describeBasis, type JudgedRequirement } from '../../shared/model/project'
  import Status from './Status.svelte'
  import Tag from './Tag.svelte'

  let { requirement }: { requirement: JudgedRequirement } = $props()
  const { status, basis, lastFailed, passedInSimulation, statusText, note } = $derived(requirement)
</script>

<span class="row" title={note ?? `Written as: ${statusText}`}>
  <Status value={status} />
  {#if describeBasis(requirement)}
    <Tag tone={basis === 'stale' || (basis === 'claimed' && lastFailed) ? 'warn' : 'plain'}>
      {describeBasis(requirement)}
    </Tag>
  {/if}
  {#if passedInSimulation && status !== 'PASS'}<Tag tone="sim">passed in simulation</Tag>{/if}
</span>
