<!-- The runs that a later one has replaced, the newest first. -->
<script lang="ts">
  import { describeCost } from '../../../shared/cost'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Query } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Marked from '../../ui/Marked.svelte'
  import PastRun from './PastRun.svelte'
  import { standingOf } from './words'

  let { onback }: { onback(): void } = $props()

  /** Where each page that was turned to begins. */
  let pages = $state.raw([0])
  const skip = $derived(pages.at(-1) ?? 0)
  const current = $derived(app.loop?.run?.id)
  const page = new Query(() => (void current, app.call('loop.runs', { skip })))
  let opened = $state<string | null>(null)
</script>

{#if opened}
  <PastRun id={opened} onback={() => (opened = null)} />
{:else}
  <div class="view">
    <header class="row apart">
      <h1>Past runs</h1>
      <button onclick={onback}>Back to the loop</button>
    </header>
    <FailureNotice failure={page.failure} />
    {#if page.value?.total === 0}
      <p class="card muted">None yet. A run comes here when the next one starts.</p>
    {:else if page.value}
      {const { rows, total } = $derived(page.value)}
      <section class="card stack" aria-label="Past runs">
        <table>
          <thead>
            <tr><th>Started</th><th>Outcome</th><th>Pattern</th><th>Agent</th><th>Iterations</th><th>Cost</th></tr>
          </thead>
          <tbody>
            {#each rows as row (row.id)}
              <tr>
                {#if 'failure' in row}
                  <td><code>{row.id}</code></td>
                  <td colspan="5">{row.failure.message} <Marked text={row.failure.next} /></td>
                {:else}
                  <td><button class="link" onclick={() => (opened = row.id)}>{dateTime(row.startedAt)}</button></td>
                  <td>{standingOf(row)}</td>
                  <td>{row.pattern}</td>
                  <td>{row.agent}</td>
                  <td>{row.iterations}</td>
                  <td>{describeCost(row.cost)}</td>
                {/if}
              </tr>
            {/each}
          </tbody>
        </table>
        {#if rows.length < total}
          <div class="row">
            <button disabled={!skip} onclick={() => (pages = pages.slice(0, -1))}>Newer</button>
            <button disabled={skip + rows.length >= total} onclick={() => (pages = [...pages, skip + rows.length])}>
              Older
            </button>
            <span class="small muted">{skip + 1} to {skip + rows.length} of {total}</span>
          </div>
        {/if}
      </section>
    {/if}
  </div>
{/if}
