<!-- What needs a person, the worst first. -->
<script lang="ts">
  import { isTroubled } from '../../shared/model/bench'
  import type { WatchState } from '../../shared/model/remote'
  import { listSome } from '../../shared/words'
  import { dateTime } from '../core/format'
  import { describeBreach } from '../run/breach'
  import Notice from '../ui/Notice.svelte'

  /** `past` leaves out what only asks for an answer, for news that is not current. */
  let { now, past = false }: { now: WatchState; past?: boolean } = $props()
  const { bench, run } = $derived(now)
  const notPassed = $derived(
    now.places.filter(({ verdict, status }) => status === 'not run' || (verdict ?? 'PASS') !== 'PASS'),
  )
</script>

{#if isTroubled(bench.state)}
  <Notice alert tone="bad" title="{bench.state}: the bench may still be live.">
    {#each bench.devices.filter(({ state }) => isTroubled(state)) as { name, detail } (name)}
      <p><strong>{name}:</strong> {detail}</p>
    {/each}
    <p>Someone must go to the bench.</p>
  </Notice>
{/if}
{#each bench.trips as { fired }, at (at)}
  {#if fired}<Notice alert tone="bad" title="TRIPPED: {fired.detail}">{dateTime(fired.at)}</Notice>{/if}
{/each}
{#each now.monitor as { device, channels } (device)}
  {#each channels as channel (channel.name)}
    {#if channel.breach}
      <Notice alert tone="bad" title={describeBreach(device, channel)}>{dateTime(channel.breach.at)}</Notice>
    {/if}
  {/each}
{/each}
{#if bench.interrupted}
  <Notice alert tone="warn" title="Benchgate was interrupted while it was using the bench.">
    Nothing runs until someone has checked the bench and reconciled.
  </Notice>
{/if}
{#if now.loop?.status === 'interrupted'}<Notice alert tone="warn" title="The loop was interrupted." />{/if}
{#if now.failure}<Notice alert tone="bad" title={now.failure} />{/if}
{#if notPassed.length}
  <Notice
    alert
    tone="bad"
    title="Not passed at {listSome(
      notPassed.map(({ place }) => place),
      4,
    )}."
  />
{/if}
{#if run?.verdict && run.verdict !== 'PASS' && !run.rehearsal}
  <Notice alert tone={run.verdict === 'FAIL' ? 'bad' : 'warn'} title="The last {run.procedure} ended {run.verdict}.">
    {run.ending}
  </Notice>
{:else if run && !run.verdict && run.fellShort.length && !run.rehearsal}
  <Notice alert tone="warn" title="In this run, not every reading has passed.">{listSome(run.fellShort, 3)}</Notice>
{/if}
{#if !past}
  {#if run?.waiting}<Notice alert tone="warn" title="The run waits for the person at the bench." />{/if}
  {#each now.needs as { title, body }, at (at)}
    <Notice alert tone="warn" {title}>{body}</Notice>
  {/each}
{/if}
