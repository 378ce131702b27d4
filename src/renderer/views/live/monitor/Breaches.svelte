<!-- The monitor's limit breaches, which are shown in every view. -->
<script lang="ts">
  import { dateTime } from '../../../core/format'
  import { app } from '../../../core/state.svelte'
  import { Task } from '../../../core/task.svelte'
  import { describeBreach } from '../../../run/breach'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Notice from '../../../ui/Notice.svelte'

  const task = new Task()
  const recording = $derived(app.monitor?.recording)
</script>

{#each app.monitor?.watches ?? [] as { device, channels, ended } (device)}
  {#each channels as channel (channel.name)}
    {#if channel.breach}
      <Notice alert tone="bad">
        <strong>{describeBreach(device, channel)}</strong>
        {dateTime(channel.breach.at)}
        {#snippet actions()}
          <button
            class="link"
            onclick={() => task.add(() => app.call('monitor.clear', { device, channel: channel.name }))}
          >
            Clear
          </button>
        {/snippet}
      </Notice>
    {:else if channel.trips && channel.stale && !ended}
      <Notice alert tone="warn" title="{device}.{channel.name} gives no reading, so its limit cannot trip." />
    {/if}
  {/each}
{/each}
{#if recording?.failure}
  <Notice alert tone="bad" title="The recording has no record yet. {recording.failure.message}">
    What reached the disk is kept. Its record is written when the workspace is next opened.
  </Notice>
{:else if recording?.unasked}
  <Notice alert tone="warn" title="The recording has ended. {recording.unasked}" />
{/if}
<FailureNotice failure={task.failure} />
