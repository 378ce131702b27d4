<script lang="ts">
  import { onMount } from 'svelte'
  import {
    type Findings,
    hardwareOf,
    MAX_ANSWER_CHARS,
    QUESTION_KEYS,
    type QuestionKey,
    questionOn,
  } from '../../../shared/model/setup'
  import type { Draft } from './draft.svelte'
  import References from './References.svelte'

  const KINDS = [
    [true, 'It has hardware'],
    [false, 'Software only'],
    [undefined, 'Not sure yet'],
  ] as const

  interface Props {
    key: QuestionKey
    found: Findings
    draft: Draft
    onback: () => void
    onnext: () => void
  }
  let { key, found, draft, onback, onnext }: Props = $props()
  const { answers } = $derived(draft)
  const question = $derived(questionOn(key, answers, found))
  const guess = $derived(answers.hardware === undefined ? hardwareOf(answers, found) : null)
  const tooLong = $derived((answers[key]?.length ?? 0) > MAX_ANSWER_CHARS)
  let field: HTMLTextAreaElement

  onMount(() => field.focus())
</script>

<form class="stack" onsubmit={onnext}>
  <p class="eyebrow">Question {QUESTION_KEYS.indexOf(key) + 1} of {QUESTION_KEYS.length}</p>
  <h3><label for="answer">{question.text}</label></h3>
  <p class="muted" id="hint">{question.hint}{key === 'success' || key === 'limits' ? ' One to a line.' : ''}</p>
  <textarea
    id="answer"
    aria-describedby="hint"
    rows="5"
    bind:this={field}
    bind:value={() => answers[key] ?? '', (text) => (answers[key] = text)}
    onkeydown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !tooLong && onnext()}></textarea>
  {#if tooLong}<p role="alert">That is over 10,000 characters. Shorten it, and add the rest as a reference.</p>{/if}
  {#if key === 'have'}
    <div class="row kinds" role="radiogroup" aria-label="Hardware">
      {#each KINDS as [value, words] (words)}
        <label class="check">
          <input
            type="radio"
            name="hardware"
            checked={answers.hardware === value}
            onchange={() => (answers.hardware = value)}
          />
          {words}
        </label>
      {/each}
    </div>
    {#if guess?.sign}<p class="small muted">Unless you choose, hardware is assumed, since {guess.sign}.</p>{/if}
    <References {draft} />
  {/if}
  <div class="row apart">
    <button type="button" onclick={onback}>Back</button>
    <button class="primary" disabled={tooLong}>
      {answers[key]?.trim() || key === 'have' ? 'Next' : 'Leave it unknown'}
    </button>
  </div>
</form>

<style>
  h3 {
    font-size: var(--text-xl);
  }
  .kinds {
    column-gap: 1.5rem;
  }
</style>
