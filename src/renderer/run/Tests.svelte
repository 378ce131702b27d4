<script lang="ts">
  import type { Measurement } from '../../shared/model/run'
  import { countTests, REPORTED, wordForTest, worstFirst } from '../../shared/reported'
  import Outcome from './Outcome.svelte'

  /** While the command is `running`, the newest are kept in sight. */
  let { tests, simulated, running }: { tests: Measurement[]; simulated: boolean; running: boolean } = $props()

  const PAGE = 8
  let most = $state(PAGE)
  const shown = $derived(worstFirst(running ? tests.toReversed() : tests).slice(0, most))
</script>

<section class="stack tight" aria-label="Tests">
  <p class="row apart small figures">
    <strong>Tests: {countTests(tests)}</strong>
    <span class="muted">{REPORTED}</span>
  </p>
  <ul class="small">
    {#each shown as test, at (at)}
      {const word = $derived(wordForTest(test))}
      <li>
        <span>
          {#if word === 'skipped'}<span class="muted">skipped</span>
          {:else}<Outcome {word} simulated={simulated && word === 'PASS'} />{/if}
        </span>
        <span class="mono">{test.name}</span>
        <span class="muted">{test.requirement ?? ''}</span>
        {#if test.reason}<pre class={{ muted: word === 'skipped' }}>{test.reason}</pre>{/if}
      </li>
    {/each}
  </ul>
  {#if shown.length < tests.length}
    <p class="small">
      <button class="link" onclick={() => (most = Infinity)}>Show all {tests.length} tests</button>
    </p>
  {/if}
</section>

<style>
  ul {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) fit-content(30%);
    padding: 0;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  li {
    display: grid;
    grid-column: 1 / -1;
    grid-template-columns: subgrid;
    gap: 0.15rem 0.9rem;
    align-items: baseline;
    padding: 0.35rem 0.9rem;
    overflow-wrap: anywhere;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  pre {
    grid-column: 2 / -1;
    padding: 0;
    border: none;
    background: none;
    font-family: inherit;
    white-space: pre-wrap;
  }
</style>
