<!-- An error in text that is being typed. Its line is selected there, since it is in no file yet. -->
<script lang="ts">
  import type { Failure } from '../../../../shared/errors'
  import FailureNotice from '../../../ui/FailureNotice.svelte'

  let { failure, field }: { failure: Failure | null; field: HTMLTextAreaElement | undefined } = $props()

  const line = $derived(
    failure?.source?.file.includes('/') || failure?.source?.file.endsWith('.yaml') ? undefined : failure?.source?.line,
  )

  $effect(() => {
    if (!failure || !field || !line) return
    const lines = field.value.split('\n')
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0)
    // A field scrolls to its caret as it gains the focus, and not to a selection.
    field.blur()
    field.setSelectionRange(start, start)
    field.focus()
    field.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0))
  })
</script>

<FailureNotice
  failure={failure && line ? { ...failure, message: `Line ${line}: ${failure.message}`, source: undefined } : failure}
/>
