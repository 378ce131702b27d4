<script lang="ts">
  import { besideLimit } from '../../shared/beside-limit'
  import type { WatchedRun } from '../../shared/model/remote'
  import { describeLeft } from '../../shared/progress'
  import { ageOf } from '../core/ambient.svelte'
  import { capitalise } from '../core/format'
  import { firstWords } from '../markdown/tree'
  import Reading from '../run/Reading.svelte'
  import Status from '../ui/Status.svelte'
  import Tag from '../ui/Tag.svelte'

  let { run }: { run: WatchedRun } = $props()
  const { progress } = $derived(run)
  const name = $derived(capitalise(run.procedure) + (run.serial ? ` of unit ${run.serial}` : ''))
  const standing = $derived.by(() => {
    if (run.status === 'ending') return 'Ending'
    return run.waiting ? 'Waiting for a person' : progress?.pause === 'paused' ? 'Paused' : 'Running'
  })
</script>

<section class="card stack" aria-label="Run">
  <div class="stack tight">
    <h2 class="eyebrow">{run.status === 'ended' ? 'Last' : 'This'} {run.rehearsal ? 'rehearsal' : 'run'}</h2>
    <div class="row apart">
      <strong>{name}</strong>
      {#if !run.verdict}
        <Tag tone={run.waiting ? 'warn' : 'plain'}>{standing}</Tag>
      {:else if run.judgedNothing}
        <Tag tone="warn">Nothing was judged</Tag>
      {:else}
        <Status value={run.verdict} simulated={run.simulated} marginal={run.verdict === 'PASS' && run.marginal} />
      {/if}
    </div>
    {#if progress}
      <p><strong>{progress.step}.</strong> {firstWords(run.step ?? '')}</p>
      {#if progress.point}<p class="figures">{capitalise(progress.point)}</p>{/if}
      <p class="row apart small muted figures">
        <span>{run.activity}</span>
        {#if progress.leftMs !== null}<span>{capitalise(describeLeft(progress.leftMs))}</span>{/if}
      </p>
    {:else if run.ending}
      <p class="small muted">
        {run.ending}
        {#if run.endedAt}It ended {ageOf(run.endedAt)} ago.{/if}
      </p>
    {/if}
  </div>
  {#each [...run.shortfalls, ...run.latest] as reading, at (at)}
    <Reading reading={besideLimit(reading)} simulated={run.simulated} />
  {/each}
</section>

<style>
  section {
    --text-reading: 1.6rem;
    --text-xl: 1.1rem;
  }
</style>
