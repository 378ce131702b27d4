<script lang="ts">
  import type { GateResult } from '../../../shared/model/loop'
  import Status from '../../ui/Status.svelte'

  let { gates }: { gates: Pick<GateResult, 'name' | 'passed'>[] } = $props()
</script>

{#each gates as { name, passed } (name)}<span class="small">
    <Status compact value={passed ? 'PASS' : 'FAIL'} />{name}
  </span>{/each}

<style>
  span {
    display: inline-flex;
    align-items: center;
    gap: 0.25rem;
  }
</style>
