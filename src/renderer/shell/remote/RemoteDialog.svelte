<script lang="ts">
  import type { RemoteState } from '../../../shared/model/remote'
  import Dialog from '../../ui/Dialog.svelte'
  import Watching from './Watching.svelte'
  import Webhook from './Webhook.svelte'

  let { remote, onclose }: { remote: RemoteState; onclose: () => void } = $props()
</script>

<Dialog title="From another room" {onclose}>
  <Watching watching={remote.watching} />
  <hr />
  <Webhook webhook={remote.webhook} />
</Dialog>

<style>
  hr {
    margin: 0.25rem 0;
    border: 0;
    border-top: 1px solid var(--line);
  }
</style>
