<script lang="ts">
  import { nav } from '../core/navigation.svelte'
  import Nodes from './Nodes.svelte'
  import { type Node, resolveLink, textOf } from './tree'

  let { nodes, file }: { nodes: Node[]; file: string } = $props()
</script>

{#each nodes as node, at (at)}
  {#if node.kind === 'text'}
    {node.text}
  {:else if node.kind === 'code'}
    <code>{node.text}</code>
  {:else if node.kind === 'block'}
    <pre>{node.text}</pre>
  {:else if node.kind === 'break'}
    <br />
  {:else if node.kind === 'rule'}
    <hr />
  {:else if node.kind === 'element'}
    <svelte:element this={node.tag} {...node.attributes}><Nodes nodes={node.children} {file} /></svelte:element>
  {:else if node.kind === 'link'}
    {const target = $derived(resolveLink(node.href, file))}
    {#if target}
      <button type="button" class="link" title={target.file} onclick={() => (nav.source = target)}>
        <Nodes nodes={node.children} {file} />
      </button>
    {:else if textOf(node.children) === node.href}
      {node.href}
    {:else}
      <Nodes nodes={node.children} {file} /> <span class="muted">({node.href})</span>
    {/if}
  {/if}
{/each}
