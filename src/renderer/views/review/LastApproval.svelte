<script lang="ts">
  import ArrowRight from '@lucide/svelte/icons/arrow-right'
  import { APPROVAL_STATUS_NAMES, type ApprovalView } from '../../../shared/model/gate'
  import type { ProjectState } from '../../../shared/model/project'
  import type { Run } from '../../../shared/model/run'
  import { dateTime, shortHash } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import ApprovalTerms from './ApprovalTerms.svelte'

  interface Props {
    approval: ApprovalView
    project: ProjectState
    run: Run | null
    onamend?: () => void
    /** Whether the review is about to be replaced, which would drop a change of terms. */
    reloading?: boolean
  }
  let { approval, project, run, onamend, reloading = false }: Props = $props()

  const task = new Task()
  const revoke = (): Promise<void> =>
    task.run(() => app.call('gate.revoke', { operator: app.desk?.operator || undefined }))
</script>

<section class="card stack" aria-label="Approval">
  <h2>{APPROVAL_STATUS_NAMES[approval.status]}</h2>
  <p class="small muted">
    {approval.operator} approved <code>{shortHash(approval.candidate)}</code> on {dateTime(approval.at)}.
  </p>
  <ApprovalTerms {approval} sections={project.sections} />
  {#if approval.status === 'live'}
    <button
      class="primary large"
      onclick={() => nav.showProcedure('validation', app.running ? null : (run?.id ?? null))}
    >
      Go to the procedure<ArrowRight size={17} />
    </button>
  {/if}
  <div class="row">
    {#if onamend}<button class="grow" disabled={reloading} onclick={onamend}>Change the terms</button>{/if}
    {#if approval.status !== 'revoked'}
      <button class={{ grow: onamend }} disabled={task.busy} onclick={revoke}>
        {app.busy || app.held ? 'Revoke and stop' : 'Revoke'}
      </button>
    {/if}
  </div>
  <FailureNotice failure={task.failure} />
</section>
