<script module lang="ts">
  import { perProject } from '../../core/per-project.svelte'

  /** By device. */
  const commands = perProject<Record<string, string>>({})
</script>

<script lang="ts">
  import type { ApprovalView } from '../../../shared/model/gate'
  import type { LeaseView } from '../../../shared/model/lease'
  import type { LiveDevice } from '../../../shared/model/live'
  import { nav } from '../../core/navigation.svelte'
  import { operator } from '../../core/operator.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import LeaseOutput from '../../run/LeaseOutput.svelte'
  import { unsafeStart } from '../../shell/unsafe-start.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import NotApproved from './NotApproved.svelte'

  /** `approval` is null while nothing may begin. */
  let { device, approval, lease }: { device: LiveDevice; approval: ApprovalView | null; lease: LeaseView | null } =
    $props()

  const task = new Task()
  let tap = $state(false)
  let others = $state<string[]>([])
  const own = $derived(lease?.run === null ? lease : null)
  const mayGate = $derived(Boolean(approval?.gated && approval.gatable.includes(device.name)))
  const disabled = $derived(!approval?.leases && !mayGate)
  /** Where leases are allowed, a program of the operator's opens the device as it always does, unless they choose this. */
  let chosen = $state(false)
  const gated = $derived(mayGate && (chosen || !approval?.leases))

  function onsubmit(): void {
    const command = commands[device.name]?.trim() || undefined
    const request = { devices: [device.name, ...others], command, gated, tap }
    const open = (name: string): Promise<void> =>
      unsafeStart.guard((confirmUnsafe) => app.call('lease.open', { ...request, operator: name, confirmUnsafe }))
    void task.run(() => operator.sign(open))
  }
</script>

{#if own && own.status !== 'ended'}
  <table aria-label="Held for your program">
    <tbody>
      {#each own.devices as { name, port, variable, url, visa } (name)}
        <tr>
          <th scope="row">{name}</th>
          <td>
            {#each [url, visa, port].filter(Boolean) as address (address)}<p><code>{address}</code></p>{:else}Open it as
              you usually do.{/each}
          </td>
          <td class="small muted">
            {#if variable && own.command}Also in <code>{variable}</code>{/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  <LeaseOutput lease={own} />
  <div class="row">
    <button
      class="primary"
      disabled={task.busy}
      onclick={() => task.run(() => app.call('lease.release', { lease: own.id }))}
    >
      Release
    </button>
    <span class="small muted">
      {own.command ? 'Release interrupts the command, then' : 'Close the device in your program first. Release'} runs each
      device's finish list, or else its safe list.
    </span>
  </div>
{:else}
  {#if approval && disabled}
    <NotApproved title="The approval does not let your own programs have {device.name}.">
      Change its terms, and tick {approval.gatable.includes(device.name) ? 'gated commands or ' : ''}leases.
    </NotApproved>
  {/if}
  <form class="stack" {onsubmit}>
    {#if gated}
      <p>
        Benchgate keeps {device.name}, and gives a notebook, a GUI or a script an address for it. The limits bind all
        that is sent there.
      </p>
    {:else}
      <p>
        Benchgate lets go of {device.name} so that a notebook, a GUI or a script can use it, and takes it back afterwards.
        <strong>Limits cannot bind your program.</strong>
      </p>
    {/if}
    {#if mayGate && approval?.leases}
      <label class="check">
        <input type="checkbox" bind:checked={chosen} />Gated: keep the device, so that the limits bind
      </label>
    {/if}
    <label class="field">
      <span>Command to start (optional)</span>
      <input
        class="mono"
        placeholder="Leave it empty to start your program yourself"
        spellcheck="false"
        {disabled}
        bind:value={commands[device.name]}
      />
    </label>
    {#each (gated ? approval?.gatable : approval?.devices)?.filter((name) => name !== device.name) ?? [] as name (name)}
      <label class="check"><input type="checkbox" value={name} {disabled} bind:group={others} />Hold {name} too</label>
    {/each}
    {#if !gated && (device.kind === 'serial' || device.kind === 'rfc2217')}
      <label class="check">
        <input type="checkbox" {disabled} bind:checked={tap} />Tap: save the serial traffic, with times
      </label>
    {/if}
    <div><button class="primary" disabled={disabled || task.busy}>Hold open</button></div>
  </form>
  {#if own?.devices.some(({ name }) => name === device.name)}
    <LeaseOutput lease={own} />
    {#each own.evidence as record (record)}
      <p><button class="link" onclick={() => nav.showEvidence({ record })}>Recorded as {record}</button></p>
    {/each}
  {/if}
{/if}
<FailureNotice failure={task.failure} />
