<!-- What Start will do, and the few settings that an operator changes from run to run. -->
<script lang="ts">
  import Play from '@lucide/svelte/icons/play'
  import { AGENTS, INNER_PATTERNS, type LoopSettings, type Pattern, PATTERNS } from '../../../shared/model/loop'
  import type { Milestone } from '../../../shared/model/milestone'
  import type { ProjectState } from '../../../shared/model/project'
  import { MERGE_STRATEGIES } from '../../../shared/model/pulls'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Prompts from '../setup/Prompts.svelte'
  import { askToNotify } from './notify.svelte'
  import { PATTERN_USES } from './words'

  interface Props {
    project: ProjectState
    /** Runs this, in place of the project's objective. */
    milestone?: Milestone
    onstarted(): void
    onback?(): void
  }
  let { project, milestone, onstarted, onback }: Props = $props()

  const AGENT_NAMES = { claude: 'Claude Code', codex: 'Codex', gemini: 'Gemini CLI' }
  const LIMITS = { max_runs: 'Iterations', max_cost: 'Cost, in dollars', max_time: 'Time' } as const

  const plan = new Query(() => (void project, app.call('loop.plan', {})))
  const task = new Task()
  /** Only what the operator changed is sent, so that the rest stays with loop.yaml. */
  const changed = $state<LoopSettings>({})
  const fixed = $derived(milestone && { pattern: 'milestone', milestone: milestone.name })
  let chosen = $state<string>()
  const settings = $derived({ ...plan.value?.settings, ...changed, ...fixed })
  const agent = $derived(chosen ?? (settings.agent_command ? 'command' : (settings.agent ?? '')))
  const working = $derived(settings.pattern === 'nanoclaw' ? settings.inner : settings.pattern)
  const dirty = $derived(task.failure?.next.includes('--commit-first'))

  function start(commitFirst: boolean): void {
    askToNotify()
    const { agent_command = '', ...rest } = { ...changed, agent_command: settings.agent_command }
    const who = agent === 'command' ? { agent_command } : agent ? { agent } : {}
    void task.run(() =>
      app.call('loop.start', { settings: { ...rest, ...who, ...fixed }, wait: true, commitFirst }).then(onstarted),
    )
  }
</script>

{#snippet text(name: keyof LoopSettings, label: string)}
  <label class="field">
    <span>{label}</span>
    <input required bind:value={() => settings[name] ?? '', (value) => (changed[name] = value)} />
  </label>
{/snippet}

{#snippet choice(name: keyof LoopSettings, label: string, choices: readonly string[])}
  <label class="field">
    <span>{label}</span>
    <select bind:value={() => settings[name]?.toLowerCase(), (value) => (changed[name] = value)}>
      {#each choices as each (each)}<option>{each}</option>{/each}
    </select>
  </label>
{/snippet}

<FailureNotice failure={plan.failure ?? plan.value?.failure ?? null} />
{#if plan.value}
  {const { gates, hardware, confined } = $derived(plan.value)}
  <div class="columns">
    <form
      class="card stack loose"
      aria-label="Start the loop"
      onsubmit={(event) => (event.preventDefault(), start(false))}
    >
      <div class="stack tight">
        <h2>{milestone ? 'Goal' : 'Objective'}</h2>
        {#if milestone}
          <p class="objective scroll">{milestone.goal}</p>
        {:else if project.objective}
          <div class="objective scroll">
            <Markdown text={project.objective.value} file={project.objective.source.file} />
          </div>
        {:else}
          <p class="muted">PROJECT.md states none. Write it there, or set the project up from the Overview.</p>
        {/if}
      </div>
      <div class="fields">
        <label class="field">
          <span>Agent</span>
          <select bind:value={() => agent, (value) => (chosen = value)}>
            {#if !plan.value.settings.agent && !plan.value.settings.agent_command}<option value="">
                Any installed
              </option>{/if}
            {#each AGENTS as name (name)}<option value={name}>{AGENT_NAMES[name]}</option>{/each}
            <option value="command">A command</option>
          </select>
        </label>
        <label class="field">
          <span>Pattern</span>
          <select disabled={!!milestone} bind:value={() => settings.pattern, (value) => (changed.pattern = value)}>
            {#each PATTERNS as name (name)}<option>{name}</option>{/each}
          </select>
        </label>
        {#if settings.pattern === 'nanoclaw'}
          {@render choice('inner', 'Inner loop', INNER_PATTERNS)}
          {@render text('claw_session', 'Session')}
        {/if}
        {#if working === 'continuous'}
          {@render choice('merge_strategy', 'Merge by', MERGE_STRATEGIES)}
          {@render text('ci_retry_max', 'Repairs of a pull request')}
        {:else if working === 'infinite' || working === 'ralphinho'}
          {@render text('batch_size', 'Agents at once')}
        {/if}
      </div>
      {#if !milestone}<p class="small muted">{PATTERN_USES[settings.pattern as Pattern]}</p>{/if}
      {#if agent === 'command'}{@render text('agent_command', 'Command, which gets the prompt on standard input')}{/if}
      <fieldset>
        <legend>It stops at the first of these limits</legend>
        <div class="fields">
          {#each Object.entries(LIMITS) as [name, label] (name)}{@render text(
              name as keyof typeof LIMITS,
              label,
            )}{/each}
        </div>
      </fieldset>
      {#if dirty}
        <Notice alert tone="warn" title={task.failure?.message}>
          The loop commits what it finds in the folder, so your own changes go into a commit of their own first.
          {#snippet actions()}<button type="button" disabled={task.busy} onclick={() => start(true)}>
              Commit them and start
            </button>{/snippet}
        </Notice>
      {:else}
        <FailureNotice failure={task.failure} />
      {/if}
      <div class="row">
        <button class="primary large" disabled={task.busy}><Play size={16} />Start</button>
        {#if onback}<button type="button" class="quiet" onclick={onback}>Back to the last run</button>{/if}
      </div>
    </form>

    <section class="card stack" aria-label="What will happen">
      <h2>What will happen</h2>
      <p>
        {#if settings.pattern === 'milestone'}
          A fresh agent takes each role in turn, and each report spends one iteration. A second rejection comes to you.
        {:else if hardware}
          The agent works without hardware, and the loop waits for your review. It reaches a device only under an
          approval that allows agents.
        {:else}
          The project is software-only. It is VALIDATED when the gates pass and a second agent confirms that it is
          complete.
        {/if}
      </p>
      <h3>Gates after each iteration</h3>
      {#if gates.length}
        <dl class="facts">
          {#each gates as { name, command } (name)}<dt>{name}</dt>
            <dd><code>{command}</code></dd>{/each}
        </dl>
      {:else}
        <p class="muted">None. Put the build and test commands under <code>gates:</code> in loop.yaml.</p>
      {/if}
      {#if confined}
        <p class="small muted">
          The agent and the gates run confined: they see no device and no signing key. They reach the internet, but no
          LAN instrument of bench.yaml unless you have set <code>BENCHGATE_NETWORK=open</code>.
        </p>
      {:else}
        <Notice tone="warn" title="Unconfined">
          On this computer the agent and the gates run with your own rights. Benchgate refuses what is not approved, but
          cannot keep their code from opening a device.
        </Notice>
      {/if}
      <details hidden={!!milestone}>
        <summary>Use another assistant</summary>
        <div class="stack"><Prompts /></div>
      </details>
    </section>
  </div>
{/if}

<style>
  .objective {
    max-height: 9rem;
  }
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(11rem, 1fr));
    gap: 0.75rem;
  }
  fieldset .field > span {
    color: var(--muted);
    font-weight: 400;
  }
</style>
