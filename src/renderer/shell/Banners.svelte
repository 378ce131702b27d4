<!-- Bad news. None of it can be dismissed while its cause lasts. -->
<script lang="ts">
  import { dateTime } from '../core/format'
  import { nav } from '../core/navigation.svelte'
  import { app } from '../core/state.svelte'
  import { operator } from '../core/operator.svelte'
  import { Task } from '../core/task.svelte'
  import Markdown from '../markdown/Markdown.svelte'
  import SourceLink from '../source/SourceLink.svelte'
  import FailureNotice from '../ui/FailureNotice.svelte'
  import Notice from '../ui/Notice.svelte'
  import MergeBanner from '../views/ledger/MergeBanner.svelte'
  import Breaches from '../views/live/monitor/Breaches.svelte'
  import Request from '../views/loop/Request.svelte'
  import { foreignInFlight } from '../run/in-flight'
  import Reconcile from './Reconcile.svelte'
  import { stop } from './stop.svelte'

  const task = new Task()
  const inFlight = $derived(app.project && foreignInFlight(app.project, app.run))
  const interruption = $derived(app.bench?.interruption)
  // This workspace's own crash has its own banner, and is cleared by reconciling.
  const unconfirmed = $derived(
    app.bench?.devices.filter(({ state }) => state === 'UNCONFIRMED' || (state === 'UNKNOWN' && !interruption)) ?? [],
  )

  function confirm(): void {
    const devices = unconfirmed.map(({ name }) => name)
    void task.run(() => operator.sign((name) => app.call('bench.confirm', { operator: name, devices })))
  }
</script>

{#snippet reconcile()}
  <button onclick={() => (nav.reconciling = true)}>Reconcile</button>
{/snippet}

<div class="banners scroll">
  {#if app.contact === 'lost'}
    <Notice alert tone="bad" title="No contact with Benchgate. Stop will not work, and nothing shown here is current.">
      If anything is powered, switch it off by hand. The console keeps trying to reconnect; if Benchgate was restarted,
      open the new address that it printed.
    </Notice>
  {/if}
  {#if stop.failure}
    <Notice alert tone="bad" title="Stop did not get through. Make the bench safe by hand.">
      {stop.failure.message}
      {#snippet actions()}<button onclick={() => stop.press()}>Try Stop again</button>{/snippet}
    </Notice>
  {/if}
  {#if unconfirmed.length}
    <Notice alert tone="bad" title="{interruption ? 'UNCONFIRMED' : app.bench?.state}: the bench may still be live.">
      {#each unconfirmed as { name, detail } (name)}<p><strong>{name}:</strong> {detail}</p>{/each}
      {#snippet actions()}<button disabled={task.busy} onclick={confirm}>I have made it safe</button>{/snippet}
    </Notice>
    <FailureNotice failure={task.failure} />
  {/if}
  {#each app.bench?.places ?? [] as { state, detail }, at (at)}
    {#if state === 'waiting' && !app.runningAtPlaces}
      <Notice tone="info" title={detail}>The work begins as soon as it is free. Stop leaves the queue.</Notice>
    {:else if state === 'kept' || state === 'lost'}
      <Notice tone="warn" title={detail} />
    {/if}
  {/each}
  {#each app.bench?.trips ?? [] as { fired }, at (at)}
    {#if fired}
      <Notice alert tone="bad" title="TRIPPED: {fired.detail}">
        The safe lists ran at {dateTime(fired.at)}. Find the cause before you switch on again.
      </Notice>
    {/if}
  {/each}
  {#if interruption && app.bench?.state === 'UNKNOWN'}
    <Notice
      alert
      tone="bad"
      title="UNKNOWN: Benchgate was interrupted while it was using the bench."
      actions={reconcile}
    >
      Treat the bench as live until you have checked it. No step has been repeated.
    </Notice>
  {:else if interruption}
    <Notice
      alert
      tone="warn"
      title="Benchgate was interrupted{interruption.guardian.length
        ? ', and its guardian took over the bench'
        : ' while it was using the bench'}."
      actions={reconcile}
    >
      The bench is {app.bench?.state}. Nothing runs until you have checked it. No step has been repeated.
    </Notice>
  {:else if inFlight}
    <Notice alert tone="warn" title="An action was left in flight, and its outcome is not known." actions={reconcile}>
      <Markdown inline text={inFlight.value} file={inFlight.source.file} />
      <SourceLink source={inFlight.source} />
    </Notice>
  {/if}
  <Breaches />
  <MergeBanner />
  <Request />
  <FailureNotice failure={app.gate?.failure ?? null} />
</div>

{#if nav.reconciling}<Reconcile onclose={() => (nav.reconciling = false)} />{/if}

<style>
  .banners {
    display: grid;
    flex: none;
    gap: 0.4rem;
    max-height: 40vh;
  }
  .banners:has(:global(.notice)) {
    padding: 0.5rem 0.6rem;
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }
</style>
