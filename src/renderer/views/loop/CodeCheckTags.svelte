<script lang="ts">
  import type { CodeCheckResult } from '../../../shared/model/loop'
  import Status from '../../ui/Status.svelte'

  let { codeChecks }: { codeChecks: Pick<CodeCheckResult, 'name' | 'passed'>[] } = $props()
</script>

{#each codeChecks as { name, passed } (name)}<span class="small">
    <Status compact value={passed ? 'PASS' : 'FAIL'} />{name}
  </span>{/each}

<style>
  span {
    display: inline-flex;
    align-items: center;
    gap: 0.25rem;
  }
</style>
