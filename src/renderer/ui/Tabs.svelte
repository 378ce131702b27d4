<!-- A row of buttons, of which one is pressed. -->
<script lang="ts" generics="T extends string | boolean">
  interface Props {
    label?: string
    options: readonly T[]
    value: T | undefined
    textOf?: (option: T) => string
    onpick: (option: T) => void
  }

  let { label, options, value, textOf = String, onpick }: Props = $props()
</script>

<div class="tabs" role={label && 'group'} aria-label={label}>
  {#each options as option (option)}
    <button aria-pressed={option === value} onclick={() => onpick(option)}>{textOf(option)}</button>
  {/each}
</div>
