<!-- One iteration: what was said, how the code checks went, and what changed. -->
<script lang="ts">
  import type { Iteration } from '../../../shared/model/loop'
  import { describeSkipped } from '../../../shared/model/code-checks'
  import { shortHash } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import DiffView from '../../ui/DiffView.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Status from '../../ui/Status.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Tag from '../../ui/Tag.svelte'
  import Weakened from '../../ui/Weakened.svelte'
  import Transcript from './Transcript.svelte'
  import { describeChanges, isSentBack } from './words'

  let { run, iteration }: { run: string; iteration: Iteration } = $props()
  const { number, gates: codeChecks, changes, reasons, denials, commit, activity } = $derived(iteration)
  const tree = $derived(iteration.trees?.after)
  const tabs: Record<string, string> = $derived({
    Transcript: '',
    'Code checks': ` (${codeChecks.length})`,
    Changes: tree ? ` (${changes.length})` : '',
  })
  let tab = $state('Transcript')
  const opened = $state<Record<string, boolean>>({})
</script>

<section class="card stack" aria-label="Iteration {number}">
  <div class="row apart">
    <Tabs
      label="Show"
      options={Object.keys(tabs)}
      value={tab}
      textOf={(name) => `${name}${tabs[name]}`}
      onpick={(name) => (tab = name)}
    />
    <span class="small muted">
      {#if activity}{activity}…{:else if commit}Commit <code>{shortHash(commit)}</code>{/if}
    </span>
  </div>
  {#if reasons.length || denials.length}
    <Notice tone="warn" title={isSentBack(iteration) ? 'Sent back' : undefined}>
      <div class="small scroll reasons">
        {#each reasons as reason, at (at)}<p>{reason}</p>{/each}
        {#if denials.length}<p>The agent's own rules denied it: {denials.join('; ')}</p>{/if}
      </div>
    </Notice>
  {/if}
  {#if tab === 'Transcript'}
    <Transcript {run} {iteration} />
  {:else if tab === 'Code checks'}
    <div class="stack scroll">
      {#each codeChecks as { name, command, passed, exitCode, durationMs, output } (name)}
        <details open={!passed}>
          <summary>
            <Status value={passed ? 'PASS' : 'FAIL'} />
            {name} <code>{command}</code>
            <span class="small muted">exit code {exitCode ?? 'none'}, {(durationMs / 1000).toFixed(1)} s</span>
          </summary>
          <pre>{output || 'It printed nothing.'}</pre>
        </details>
      {:else}
        <p class="muted">No code check has run in this iteration.</p>
      {/each}
      {#each iteration.skippedGates ?? [] as each (each.name)}<p class="muted">{describeSkipped(each)}</p>{/each}
      <Weakened weakened={iteration.weakened} />
    </div>
  {:else}
    <div class="stack scroll">
      {#each changes as { path, kind } (path)}
        <details bind:open={opened[path]}>
          <summary><code>{path}</code> <Tag>{kind}</Tag></summary>
          {#if opened[path]}{#key tree}<DiffView
                {path}
                fetch={() => app.call('loop.diff', { run, iteration: number, path })}
              />{/key}{/if}
        </details>
      {:else}
        <p class="muted">{describeChanges(iteration)}</p>
      {/each}
    </div>
  {/if}
</section>

<style>
  .reasons {
    max-height: 6em;
    overflow-wrap: anywhere;
  }
</style>
