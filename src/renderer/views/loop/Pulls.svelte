<!-- Each branch of the continuous pattern, and how far it has come. -->
<script lang="ts">
  import { isLooping } from '../../../shared/model/loop'
  import { PULL_STATE_NAMES } from '../../../shared/model/pulls'
  import { shortHash } from '../../core/format'
  import Status from '../../ui/Status.svelte'
  import Tag from '../../ui/Tag.svelte'
  import type { BoardProps } from './boards'

  let { run, onpick }: BoardProps = $props()

  const VERDICTS = { passed: 'PASS', failed: 'FAIL' } as const
</script>

<section class="card scroll" aria-label="Pull requests">
  {#if run.pulls?.length}
    <table>
      <thead><tr><th>Work</th><th>State</th><th>Checks</th><th>Iterations</th></tr></thead>
      <tbody>
        {#each run.pulls.toReversed() as { branch, base, title, number, url, state, detail, checks, iterations, merge, repairs } (branch)}
          {const cut = $derived(!isLooping(run) && ['working', 'checking', 'repairing'].includes(state))}
          <tr>
            <td>
              <div class="stack tight">
                <strong>{number === null ? '' : `#${number} `}{title}</strong>
                <span class="small muted"><code>{branch}</code> into <code>{base}</code></span>
                {#if url}<span class="small muted">{url}</span>{/if}
              </div>
            </td>
            <td>
              <div class="stack tight">
                <span class="row">
                  <Tag tone={cut || state === 'held' || state === 'left' ? 'warn' : 'plain'}>
                    {cut ? 'Unfinished' : PULL_STATE_NAMES[state]}
                  </Tag>
                  {#if merge && state === 'merged'}<code>{shortHash(merge)}</code>{/if}
                  {#if repairs}<span class="small muted">Repairs: {repairs}</span>{/if}
                </span>
                <span class="small detail scroll">{cut ? 'The next start takes it up.' : detail}</span>
              </div>
            </td>
            <td>
              <div class="stack tight detail scroll">
                {#each checks as check, at (at)}
                  <span class="small">
                    {#if check.state === 'passed' || check.state === 'failed'}
                      <Status compact value={VERDICTS[check.state]} /> {check.name}
                    {:else}{check.name} <Tag>{check.state}</Tag>{/if}
                  </span>
                {/each}
              </div>
            </td>
            <td>
              <div class="row">
                {#each iterations as each (each)}
                  <button class="link" aria-label="Iteration {each}" onclick={() => onpick(each)}>{each}</button>
                {/each}
              </div>
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {:else}
    <p class="muted">{isLooping(run) ? 'The first branch appears here.' : 'No branch came to hold any work.'}</p>
  {/if}
</section>

<style>
  td {
    vertical-align: top;
    overflow-wrap: anywhere;
  }
  td:nth-child(-n + 2) {
    width: 37%;
  }
  .detail {
    max-height: 8em;
  }
</style>
