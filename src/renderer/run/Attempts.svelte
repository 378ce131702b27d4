<!-- A step's attempts: the one that counts, then the earlier ones. -->
<script lang="ts">
  import { type Attempt, wordForAttempt } from '../../shared/model/run'
  import AttemptView from './AttemptView.svelte'
  import Outcome from './Outcome.svelte'

  let { attempts, simulated }: { attempts: Attempt[]; simulated: boolean } = $props()
  const last = $derived(attempts.at(-1))
</script>

{#if last}
  {#if attempts.length > 1}<p class="eyebrow">Attempt {attempts.length}</p>{/if}
  {#key attempts.length}<AttemptView attempt={last} {simulated} />{/key}
{/if}
{#each attempts.slice(0, -1) as attempt, at (at)}
  <details>
    <summary>Attempt {at + 1}: <Outcome word={wordForAttempt(attempt)} {simulated} /></summary>
    <div class="stack"><AttemptView {attempt} {simulated} /></div>
  </details>
{/each}
