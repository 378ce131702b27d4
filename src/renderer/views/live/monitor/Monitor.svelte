<script lang="ts">
  import type { MonitorView, WatchView } from '../../../../shared/model/monitor'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import SeriesChart from '../../../series/SeriesChart.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import LimitDialog from './LimitDialog.svelte'
  import Readout from './Readout.svelte'
  import RecordButton from './RecordButton.svelte'

  let { monitor }: { monitor: MonitorView } = $props()

  const task = new Task()
  let limiting = $state.raw<{ device: string; channel: WatchView['channels'][number] } | null>(null)
  const { watches, recording } = $derived(monitor)
  const live = $derived(watches.some(({ ended }) => ended === null))
  const locked = $derived(task.busy || recording?.status === 'recording')

  const again = ({ device, poll }: WatchView): Promise<void> =>
    task.add(() => app.call('monitor.watch', { device, poll: poll ?? undefined }))
  const remove = ({ device }: WatchView): Promise<void> => task.add(() => app.call('monitor.remove', { device }))
</script>

<section class="card monitor" aria-label="Monitor">
  <div class="stack tight side">
    <div class="stack tight scroll grow">
      {#each watches as watch (watch.device)}
        <div class="row small">
          <strong>{watch.device}</strong>
          <span class="muted grow nowrap">
            {watch.ended ? 'ended' : watch.poll ? `every ${watch.poll.every}` : 'stream'}
          </span>
          {#if watch.ended}
            <button class="link" disabled={locked} aria-label="Watch {watch.device} again" onclick={() => again(watch)}>
              Watch again
            </button>
          {/if}
          <button class="link" disabled={locked} aria-label="Remove {watch.device}" onclick={() => remove(watch)}>
            Remove
          </button>
        </div>
        {#if watch.ended ?? watch.trouble}
          <p class="small why" role="status">{watch.ended ?? `${watch.trouble} Trying again.`}</p>
        {/if}
        {#each watch.channels as channel (channel.name)}
          <Readout {channel} device={watch.device} onlimit={() => (limiting = { device: watch.device, channel })} />
        {/each}
      {/each}
    </div>
    <RecordButton {recording} {live} />
  </div>
  <div class="stack tight scroll">
    <FailureNotice failure={task.failure} />
    <SeriesChart sources={watches.map(({ source, device }) => ({ source, label: device }))} {live} />
  </div>
</section>

{#if limiting}<LimitDialog {...limiting} onclose={() => (limiting = null)} />{/if}

<style>
  .monitor {
    --lane-height: 3.5rem;
    display: grid;
    flex: 1 1 0;
    grid-template: minmax(0, 1fr) / 16rem minmax(0, 1fr);
    gap: 1rem;
    min-height: 0;
    padding: 0.6rem 0.9rem;
  }
  .side {
    min-height: 0;
  }
  .why {
    color: var(--warn);
  }
  @media (max-width: 700px) {
    .monitor {
      flex: none;
      grid-template: auto 20rem / minmax(0, 1fr);
    }
  }
</style>
