<script lang="ts">
  import type { PlaceRun } from '../../shared/model/places'
  import { capitalise } from '../core/format'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'

  let { run }: { run: Pick<PlaceRun, 'status' | 'verdict' | 'marginal' | 'simulated'> } = $props()
</script>

{#if run.verdict}
  <Status value={run.verdict} simulated={run.simulated} marginal={run.marginal} />
{:else}
  <Tag tone={run.status === 'not run' ? 'warn' : 'plain'}>{capitalise(run.status)}</Tag>
{/if}
