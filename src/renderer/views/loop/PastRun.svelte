<script lang="ts">
  import { SETTING_NAMES, startOf } from '../../../shared/model/loop'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import RunTags from './RunTags.svelte'
  import Standing from './Standing.svelte'
  import { describeSetting, standingOf } from './words'
  import Work from './Work.svelte'

  let { id, onback }: { id: string; onback(): void } = $props()

  const past = new Query(() => app.call('loop.pastRun', { id }))
</script>

<div class="view fixed">
  <header class="row apart">
    <div class="row">
      <h1>Past run{past.value ? `: ${standingOf(past.value.run)}` : ''}</h1>
      {#if past.value}
        <RunTags run={past.value.run} />
        <span class="small muted">Started {dateTime(startOf(past.value.run))}</span>
      {/if}
    </div>
    <button onclick={onback}>Back to the past runs</button>
  </header>
  <FailureNotice failure={past.failure} />
  {#if past.value}
    {const { run, request, settings } = $derived(past.value)}
    {const given = $derived(SETTING_NAMES.filter((name) => settings[name]))}
    <Standing {run} />
    {#if given.length}
      <p class="small muted anywhere">
        Set for this run: {given.map((name) => describeSetting(name, settings)).join('; ')}
      </p>
    {/if}
    {#if request}
      <Notice tone="info" title="This request was still open when the next run began.">
        <p class="anywhere">“{request.text}”</p>
      </Notice>
    {/if}
    <Work past {run} />
  {/if}
</div>
