import type { Block } from '../../workspace/markdown/document'
import { codeSpans } from '../../workspace/markdown/inline'

const SHELL = /^(sh|bash|zsh|shell|console|shell-session|powershell|pwsh|ps1?|cmd|bat|batch)\b/i
const COMMAND =
  /^(?:(?:python[\d.]*|py|uvx?|pip3?|poetry|conda|node|npm|npx|cargo|make|git|dotnet|pwsh|powershell|bash|sh|sudo|jupyter|benchgate|openocd|pio)(?:\.exe)? \S|pytest\b|(?:& )?\.{1,2}[/\\]\S+ \S|\.[/\\]\S+\.(?:sh|ps1|bat|exe|py)$|[a-z.][\w./\\-]* (?:\S+ )*--?[a-zA-Z]|\S+\.(?:exe|ps1|sh|bat) \S)/
const PROMPT = /^(\$|PS[^>]*>|>) /

export function isShell({ info }: Block): boolean {
  return SHELL.test(info)
}

function fenced(fence: Block): string[] {
  if (fence.info && !isShell(fence)) return []
  const lines = fence.content.split(/(?<![\\`^])\n/).map((line) => line.trim())
  const prompted = lines.filter((line) => PROMPT.test(line)).map((line) => line.replace(PROMPT, ''))
  if (prompted.length) return prompted
  return lines.filter((line) => (fence.info ? !/^(#|rem\b|::|$)/i.test(line) : COMMAND.test(line)))
}

/** The shell commands in a paragraph's code spans, or in a block of code. */
export function commandsIn(piece: string | Block): string[] {
  return typeof piece === 'string' ? codeSpans(piece).filter((span) => COMMAND.test(span)) : fenced(piece)
}
