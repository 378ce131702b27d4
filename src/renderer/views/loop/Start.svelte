<!-- What Start will do, and the few settings that an operator changes from run to run. -->
<script lang="ts">
  import Play from '@lucide/svelte/icons/play'
  import { INNER_PATTERNS, type Pattern, PATTERNS } from '../../../shared/model/loop'
  import type { Milestone } from '../../../shared/model/milestone'
  import type { ProjectState } from '../../../shared/model/project'
  import { MERGE_STRATEGIES } from '../../../shared/model/pulls'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Prompts from '../setup/Prompts.svelte'
  import AgentField from './AgentField.svelte'
  import { askToNotify } from './notify.svelte'
  import { type Edits, isOpen, startForm } from './start-form'
  import { typed } from './typed.svelte'
  import { describeSetting, inFormWords, PATTERN_USES, SETTING_LABELS } from './words'

  interface Props {
    project: ProjectState
    /** Runs this, in place of the project's objective. */
    milestone?: Milestone
    onstarted(): void
    onback?(): void
  }
  let { project, milestone, onstarted, onback }: Props = $props()

  const LIMITS = ['max_runs', 'max_cost', 'max_time'] as const
  type Field = keyof typeof SETTING_LABELS

  const plan = new Query(() => (void project, app.call('loop.plan', {})))
  const milestones = new Query(() => (void project, app.call('milestone.list', {})))
  const task = new Task()
  const form = $derived.by(() => {
    const list = milestones.failure ? [] : milestones.value
    if (!plan.value || !list || !app.loop) return null
    const fixed = milestone && { pattern: 'milestone', milestone: milestone.name }
    return startForm(plan.value, app.loop, list, { ...typed.start, settings: { ...typed.start.settings, ...fixed } })
  })
  const settings = $derived(form?.settings ?? {})
  const working = $derived(settings.pattern === 'nanoclaw' ? settings.inner : settings.pattern)
  const open = $derived(milestones.value?.filter(isOpen) ?? [])
  const goal = $derived(open.find(({ name }) => name === settings.milestone)?.goal)
  const dirty = $derived(task.failure?.next.includes('--commit-first'))

  function edit(edits: Edits): void {
    typed.start = { ...typed.start, ...edits, settings: { ...typed.start.settings, ...edits.settings } }
  }

  function start(commitFirst: boolean): void {
    askToNotify()
    void task.run(async () => {
      await app.call('loop.start', { settings: form?.send, wait: true, commitFirst })
      typed.start = {}
      onstarted()
    })
  }
</script>

{#snippet text(name: Field, hint = '')}
  <label class="field">
    <span>{SETTING_LABELS[name]}{hint}</span>
    <input required bind:value={() => settings[name] ?? '', (value) => edit({ settings: { [name]: value } })} />
  </label>
{/snippet}

{#snippet choice(name: Field, choices: readonly string[], disabled = false)}
  {const chosen = $derived(choices.find((each) => each.toLowerCase() === settings[name]?.toLowerCase()) ?? '')}
  <label class="field">
    <span>{SETTING_LABELS[name]}</span>
    <select {disabled} bind:value={() => chosen, (value) => edit({ settings: { [name]: value } })}>
      {#each choices as each (each)}<option>{each}</option>{/each}
    </select>
  </label>
{/snippet}

<FailureNotice failure={plan.failure ?? plan.value?.failure ?? null} />
{#if plan.value && form}
  {const { gates: codeChecks, hardware, confined } = $derived(plan.value)}
  <div class="columns">
    <form class="card stack loose" aria-label="Start the loop" onsubmit={() => start(false)}>
      <div class="stack tight">
        <h2>{goal === undefined ? 'Objective' : 'Goal'}</h2>
        {#if goal !== undefined}
          <p class="objective scroll">{goal}</p>
        {:else if project.objective}
          <div class="objective scroll">
            <Markdown text={project.objective.value} file={project.objective.source.file} />
          </div>
        {:else}
          <p class="muted">PROJECT.md states none. Write it there, or set the project up from the Overview.</p>
        {/if}
      </div>
      <div class="fields">
        <AgentField agent={form.agent} inFile={plan.value.settings} onpick={(agent) => edit({ agent })} />
        {@render choice('pattern', PATTERNS, !!milestone)}
        {#if settings.pattern === 'milestone' && !milestone && open.length}
          {@render choice(
            'milestone',
            open.map(({ name }) => name),
          )}
        {/if}
        {#if settings.pattern === 'nanoclaw'}
          {@render choice('inner', INNER_PATTERNS)}
          {@render text('claw_session')}
        {/if}
        {#if working === 'continuous'}
          {@render choice('merge_strategy', MERGE_STRATEGIES)}
          {@render text('ci_retry_max')}
        {:else if working === 'infinite' || working === 'ralphinho'}
          {@render text('batch_size')}
        {/if}
      </div>
      {#if !milestone}<p class="small muted">{PATTERN_USES[settings.pattern as Pattern]}</p>{/if}
      {#if form.agent === 'command'}{@render text('agent_command', ', which gets the prompt on standard input')}{/if}
      <fieldset>
        <legend>It stops at the first of these limits</legend>
        <div class="fields">
          {#each LIMITS as name (name)}{@render text(name)}{/each}
        </div>
      </fieldset>
      {#if form.kept.length}
        <p class="small muted anywhere">
          Kept from the last run: {form.kept.map((name) => describeSetting(name, settings)).join('; ')}.
          <button type="button" class="link" onclick={() => (typed.start = { fromFile: true })}>
            Use loop.yaml's settings
          </button>
        </p>
      {:else if typed.start.fromFile}
        <p class="small muted">
          The last run's settings are dropped.
          <button type="button" class="link" onclick={() => (typed.start = {})}>Keep them</button>
        </p>
      {/if}
      {#if form.resumed}
        <Notice tone="info" title="This resumes the interrupted run, with what it has spent.">{form.resumed}</Notice>
      {/if}
      {#if form.warnings.length}
        <Notice tone="warn">
          {#each form.warnings as warning (warning)}<p class="anywhere">{warning}</p>{/each}
        </Notice>
      {/if}
      {#if dirty}
        <Notice alert tone="warn" title={task.failure?.message}>
          The loop commits what it finds in the folder, so your own changes go into a commit of their own first.
          {#snippet actions()}<button type="button" disabled={task.busy} onclick={() => start(true)}>
              Commit them and start
            </button>{/snippet}
        </Notice>
      {:else}
        <FailureNotice failure={inFormWords(task.failure)} />
      {/if}
      <div class="row">
        <button class="primary large" disabled={task.busy}>
          <Play size={16} />{form.resumed ? 'Resume' : 'Start'}
        </button>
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
          The project is software-only. It is VALIDATED when the code checks pass and a second agent confirms that it is
          complete.
        {/if}
      </p>
      <h3>Code checks after each iteration</h3>
      {#if codeChecks.length}
        <dl class="facts">
          {#each codeChecks as { name, command } (name)}<dt>{name}</dt>
            <dd><code>{command}</code></dd>{/each}
        </dl>
      {:else}
        <p class="muted">None. Put the build and test commands under <code>gates:</code> in loop.yaml.</p>
      {/if}
      {#if confined}
        <p class="small muted">
          The agent and the code checks run confined: they see no device and no signing key. They reach the internet,
          but no LAN instrument of bench.yaml unless you have set <code>BENCHGATE_NETWORK=open</code>.
        </p>
      {:else}
        <Notice tone="warn" title="Unconfined">
          On this computer the agent and the code checks run with your own rights. Benchgate refuses what is not
          approved, but cannot keep their code from opening a device.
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
