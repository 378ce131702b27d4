<script lang="ts">
  import { onMount, tick } from 'svelte'
  import type { DeskState } from '../../../shared/api'
  import { type Failure, toFailure } from '../../../shared/errors'
  import { type Findings, QUESTION_KEYS, type SetupResult } from '../../../shared/model/setup'
  import { base64Of } from '../../core/files'
  import { baseName } from '../../core/format'
  import { nav } from '../../core/navigation.svelte'
  import { app, until } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import { discardDraft, Draft, draftFor } from './draft.svelte'
  import FolderStep from './FolderStep.svelte'
  import Outcome from './Outcome.svelte'
  import QuestionStep from './QuestionStep.svelte'
  import SummaryStep from './SummaryStep.svelte'

  let { desk, folder, onclose }: { desk: DeskState; folder?: string; onclose: () => void } = $props()
  let draft = $state.raw(new Draft())
  const task = new Task()
  let found = $state.raw<Findings | null>(null)
  let at = $state(0)
  let result = $state.raw<SetupResult | null>(null)
  /** Why the project could not be opened once it was set up. */
  let unopened = $state.raw<Failure | null>(null)
  const key = $derived(found?.answered ? undefined : QUESTION_KEYS[at])

  const choose = (path: string): Promise<void> =>
    task.run(async () => {
      found = await app.call('setup.survey', { path })
      draft = draftFor(found.root)
    })
  const skip = (): void => void app.call('setup.skip', {})

  function back(): void {
    task.failure = null
    if (at === 0 || found?.answered) found = null
    else at--
  }

  async function open(root: string): Promise<void> {
    const { workspace } = await app.call('desk.open', { path: root })
    await until(() => app.desk?.workspace === workspace)
    await tick()
    nav.view = 'Loop'
  }

  async function finish(path: string): Promise<void> {
    const references = await Promise.all(
      draft.references.map(async (file) => ({ name: file.name, base64: await base64Of(file) })),
    )
    const done = await app.call('setup.apply', { ...draft.request(path), references })
    discardDraft(path)
    unopened = await open(done.root).then(() => null, toFailure)
    result = done
    if (!unopened && !done.notes.length && !done.cost) onclose()
  }

  onMount(() => {
    if (folder) void choose(folder)
    return () => task.busy && skip()
  })
</script>

<Dialog
  title={found ? `Set up ${baseName(found.root)}` : 'Set up a project'}
  wide={!!found && !key && !result}
  {onclose}
>
  {#if result}
    <Outcome {result} {unopened} {onclose} />
  {:else if !found}
    <FolderStep {desk} onchoose={choose} />
  {:else if key}
    {#key key}<QuestionStep {key} {found} {draft} onback={back} onnext={() => at++} />{/key}
  {:else}
    {const { root } = $derived(found)}
    <SummaryStep
      {root}
      {draft}
      busy={task.busy}
      onback={back}
      onskip={skip}
      onfinish={() => task.run(() => finish(root))}
    />
  {/if}
  <FailureNotice failure={task.failure} />
</Dialog>
