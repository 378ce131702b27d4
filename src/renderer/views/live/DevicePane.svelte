<!-- One device of the bench, with its controls. -->
<script lang="ts">
  import type { Failure } from '../../../shared/errors'
  import { type BenchView, rowOf } from '../../../shared/model/bench'
  import type { GateState } from '../../../shared/model/gate'
  import type { LeaseView } from '../../../shared/model/lease'
  import type { LiveDevice, PanelView } from '../../../shared/model/live'
  import { untrack } from 'svelte'
  import { app } from '../../core/state.svelte'
  import Notice from '../../ui/Notice.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Tag from '../../ui/Tag.svelte'
  import ControlPanel from './ControlPanel.svelte'
  import HoldOpen from './HoldOpen.svelte'
  import NotApproved from './NotApproved.svelte'
  import ProfileCheck from './ProfileCheck.svelte'
  import Terminal from './Terminal.svelte'

  interface Props {
    device: LiveDevice
    refusal: Failure | null
    gate: GateState
    bench: BenchView
    panel: PanelView
    lease: LeaseView | null
  }
  let { device, refusal, gate, bench, panel, lease }: Props = $props()

  const HOLD = 'Hold open for my program'
  const CHECK = 'Check profile'
  const tabs = $derived(
    [device.controls.length > 0 && 'Controls', 'Terminal', device.profile !== null && CHECK, HOLD].filter(
      (tab): tab is string => tab !== false && (device.kind !== 'external' || tab === HOLD),
    ),
  )
  const held = $derived(lease?.run === null && lease.status !== 'ended')
  let picked = $state(untrack(() => (held ? HOLD : '')))
  const tab = $derived(tabs.includes(picked) ? picked : tabs[0])
  const covered = $derived(gate.grant?.devices.includes(device.name) ?? false)
  /** The approval that may be used now, if any. */
  const approval = $derived(!refusal && covered && !app.busy && !held ? gate.grant : null)
</script>

<section class={['card stack', { grow: tab === 'Terminal' }]} aria-label="Device {device.name}">
  <div class="row">
    <h2>{device.name}</h2>
    {#if rowOf(bench, device.name)?.simulated}<Tag tone="sim">simulated</Tag>{/if}
    <span class="small muted grow clip">{device.profile ?? 'No profile'}</span>
    <Tabs label="How to work it" options={tabs} value={tab} onpick={(each) => (picked = each)} />
  </div>
  {#if app.busy}
    <Notice tone="info" title="A run has the bench.">Let it finish, or press Stop.</Notice>
  {:else if held}
    {#if tab !== HOLD}<Notice tone="info" title="The bench is held for your program.">See {HOLD}.</Notice>{/if}
  {:else if tab === CHECK}
    <!-- It needs no approval. -->
  {:else if refusal?.code === 'refused' && !bench.interruption}
    <NotApproved title={refusal.message}>Approve the whole candidate to work {device.name} by hand.</NotApproved>
  {:else if !refusal && !covered}
    <NotApproved title="The approval does not cover {device.name}.">Change its terms to include it.</NotApproved>
  {/if}
  {#if tab === 'Controls'}
    <ControlPanel {device} classes={approval?.classes ?? null} readings={panel.readings} />
  {:else if tab === 'Terminal'}
    <Terminal {device} classes={approval?.classes ?? null} {panel} />
  {:else if tab === CHECK}
    <ProfileCheck device={device.name} candidate={gate.candidate} />
  {:else}
    <HoldOpen {device} {approval} {lease} />
  {/if}
</section>

<style>
  section:not(.grow) {
    flex: none;
  }
</style>
