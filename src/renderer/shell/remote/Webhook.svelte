<script module lang="ts">
  /** It outlives the dialog, so that closing that drops nothing which was typed. */
  let url = $state('')
</script>

<script lang="ts">
  import { type WebhookStatus, webhookTrouble } from '../../../shared/model/remote'
  import { dateTime } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Marked from '../../ui/Marked.svelte'
  import Notice from '../../ui/Notice.svelte'

  const SHOWN_MISSED = 3

  let { webhook }: { webhook: WebhookStatus } = $props()
  const task = new Task()
  const trouble = $derived(webhookTrouble(webhook))
  let said = $state('')

  function act(doing: string, done: string, work: () => Promise<unknown>): void {
    void task.run(async () => {
      said = doing
      await work().finally(() => (said = ''))
      said = done
    })
  }

  function onsubmit(): void {
    act('Saving…', 'Saved. Send a test to try it.', () => app.call('webhook.set', { url }).then(() => (url = '')))
  }

  const test = (): void => act('Sending…', 'The receiver took the test.', () => app.call('webhook.test', {}))
  const remove = (): void => act('Removing…', 'Removed.', () => app.call('webhook.set', { url: null }))
</script>

<section class="stack" aria-label="Webhook">
  <div class="row">
    <h3 class="grow">Webhook: {webhook.receiver ?? 'none'}</h3>
    {#if webhook.receiver}<button disabled={task.busy} onclick={test}>Send a test</button>{/if}
    {#if webhook.receiver || webhook.failure}<button disabled={task.busy} onclick={remove}>Remove</button>{/if}
  </div>
  <p class="small muted">
    It is told when a run ends, a trip fires, the bench is not confirmed safe or the loop needs a person, for each
    workspace on this computer. {#if webhook.deliveredAt}It last took a message on {dateTime(webhook.deliveredAt)}.{/if}
  </p>
  <FailureNotice failure={task.failure} />
  {#if trouble && !task.failure}
    <Notice tone="warn" title={trouble}>
      {#each webhook.missed.slice(-SHOWN_MISSED).reverse() as { at, text }, index (index)}
        <p class="small">{dateTime(at)}: {text}</p>
      {/each}
      <p><Marked text={webhook.failure?.next ?? 'A good test clears this.'} /></p>
    </Notice>
  {/if}
  <form class="row end" {onsubmit}>
    <label class="field grow">
      <span>{webhook.receiver ? 'Another URL' : 'URL'}, which is not shown again</span>
      <input bind:value={url} placeholder="https://…" autocomplete="off" spellcheck="false" maxlength="4096" />
    </label>
    <button disabled={task.busy || !url.trim()}>Save</button>
  </form>
  <p class={['small', { unseen: !said }]} role="status">{said}</p>
</section>
