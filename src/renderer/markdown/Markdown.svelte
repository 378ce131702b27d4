<script lang="ts">
  import Nodes from './Nodes.svelte'
  import { parseMarkdown } from './tree'

  interface Props {
    text: string
    /** The file that it stands in, which its links start from. */
    file: string
    inline?: boolean
    /** Keeps line breaks, as a record's `Field: value` lines need. */
    lines?: boolean
  }
  let { text, file, inline = false, lines = false }: Props = $props()
  const source = $derived(text)
  const nodes = $derived(parseMarkdown(source, inline))
</script>

<svelte:element this={inline ? 'span' : 'div'} class={['markdown', { lines }]}><Nodes {nodes} {file} /></svelte:element>

<style>
  div.markdown {
    overflow-x: auto;
  }
  .lines :global(p) {
    white-space: pre-line;
  }
  .markdown :global {
    :is(p, ul, ol, pre, table, blockquote):not(:first-child),
    li > pre {
      margin-top: 0.6em;
    }
    :is(h3, h4, h5, h6) {
      margin: 1.2em 0 0;
      font-size: 1em;
      font-weight: 600;
    }
    :is(h3, h4, h5, h6):first-child {
      margin-top: 0;
    }
    h3 {
      font-size: 1.2em;
    }
    h4 {
      font-size: 1.08em;
    }
    li + li {
      margin-top: 0.25em;
    }
    code {
      padding: 0.05em 0.3em;
      border-radius: 4px;
      background: rgb(128 138 150 / 0.15);
    }
    table {
      font-size: 0.92em;
    }
    blockquote {
      margin: 0;
      padding-left: 0.8em;
      border-left: 3px solid var(--line-strong);
    }
    hr {
      border: 0;
      border-top: 1px solid var(--line);
    }
  }
</style>
