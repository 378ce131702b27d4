<script lang="ts">
  import { isTroubled } from '../../shared/model/bench'
  import { app } from '../core/state.svelte'
  import DeviceStates from '../run/DeviceStates.svelte'
  import Dialog from '../ui/Dialog.svelte'

  let { onanswer }: { onanswer: (confirmed: boolean) => void } = $props()
</script>

<Dialog title="The bench is not known to be safe" onclose={() => onanswer(false)}>
  <DeviceStates devices={app.bench?.devices.filter(({ state }) => isTroubled(state)) ?? []} />
  <p>If you start anyway, the record will say so.</p>
  <div class="row">
    <button class="primary" onclick={() => onanswer(false)} data-initial>Do not start</button>
    <button onclick={() => onanswer(true)}>Start anyway</button>
  </div>
</Dialog>
