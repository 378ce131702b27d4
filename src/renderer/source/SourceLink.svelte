<script lang="ts">
  import { baseName } from '../core/format'
  import { nav, type FileTarget } from '../core/navigation.svelte'

  let { source, label }: { source: FileTarget; label?: string } = $props()
  const line = $derived(source.line ? `:${source.line}` : '')
</script>

<button
  type="button"
  class={['link', { small: !label }]}
  title="{source.file}{line}"
  onclick={() => (nav.source = source)}
>
  {label ?? `${baseName(source.file)}${line}`}
</button>
