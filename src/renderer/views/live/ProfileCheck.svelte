<!-- Runs each read of a device's profile, and shows the bytes. -->
<script lang="ts">
  import type { InquiryPlan, InquiryResults } from '../../../shared/model/inquiry'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Marked from '../../ui/Marked.svelte'
  import Tag from '../../ui/Tag.svelte'
  import Requests from './Requests.svelte'

  let { device, candidate }: { device: string; candidate: string | null } = $props()

  const task = new Task()
  let result = $state.raw<InquiryResults['profile.check'] | null>(null)
  let rounds = $state(0)
  const plan = new Query(() => (void [candidate, rounds], app.call('profile.plan', { device })))

  const check = ({ visits }: InquiryPlan): Promise<void> =>
    task.run(async () => {
      const params = { device, confirmed: visits, operator: app.desk?.operator ?? undefined }
      result = await app.call('profile.check', params).finally(() => (rounds += 1))
    })
  const surprises = $derived(result?.reads.filter(({ surprise }) => surprise).length ?? 0)
</script>

{#if result}
  <div class="row" role="status">
    {#if result.ok}
      <strong>No surprise.</strong>
    {:else}
      <Tag tone="warn">{surprises ? `${surprises} to fix` : 'not complete'}</Tag>
    {/if}
    <span class="small muted grow">
      Commands that set or switch were not tried. The transcript is <code>{result.transcript}</code>.
    </span>
    <button onclick={() => (result = null)}>Check again…</button>
  </div>
  <table aria-label="Reads">
    <thead><tr><th>Read</th><th>Value</th><th>Sent, and what came</th></tr></thead>
    <tbody>
      {#each result.reads as { name, traffic, value, surprise, skipped } (name)}
        <tr>
          <th scope="row">{name}</th>
          <td class="anywhere">
            {#if surprise}<Tag tone="warn">surprise</Tag>{/if}
            {value ?? ''}
          </td>
          <td class="small anywhere">
            {#each traffic as { sent, received }, at (at)}
              <div><code>{sent ?? '(unasked)'} → {received ?? 'nothing'}</code></div>
            {/each}
            {#if surprise}<p>{surprise.message} <strong><Marked text={surprise.next} /></strong></p>{/if}
            {#if skipped}<p>Not read: {skipped}</p>{/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if result.untried.length}<p class="small">Not tried: {result.untried.join(', ')}</p>{/if}
{:else if plan.value}
  {const shown = $derived(plan.value)}
  <p>This takes each reading once, with no approval. Only these are sent, some of them more than once.</p>
  <Requests plan={shown} />
  <div class="row">
    <button class="primary" disabled={task.busy} onclick={() => check(shown)}>
      {task.busy ? 'Checking…' : 'Send and check'}
    </button>
  </div>
{/if}
<FailureNotice failure={task.failure ?? plan.failure} />
