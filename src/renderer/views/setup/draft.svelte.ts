import type { AGENTS, Pattern } from '../../../shared/model/loop'
import { type Answers, requireReferenceRoom, type SetupRequest } from '../../../shared/model/setup'

/** What the operator has entered so far. */
export class Draft {
  answers = $state<Answers>({})
  references = $state.raw<File[]>([])
  agent = $state<(typeof AGENTS)[number] | 'command'>()
  agentCommand = $state('')
  pattern = $state<Pattern>()
  testCommand = $state('')
  refine = $state(true)
  github = $state(false)

  add(files: File[]): void {
    const isNew = (file: File): boolean =>
      !this.references.some(({ name, size }) => name === file.name && size === file.size)
    const all = [...this.references, ...files.filter(isNew)]
    requireReferenceRoom(
      all.length,
      all.reduce((sum, { size }) => sum + size, 0),
    )
    this.references = all
  }

  request(path: string): SetupRequest {
    const { agent, pattern, refine, github } = this
    const test = this.testCommand.trim()
    const chosen = agent === 'command' ? { agentCommand: this.agentCommand.trim() || undefined } : { agent }
    return {
      path,
      answers: { ...this.answers },
      gates: test ? { test } : undefined,
      ...chosen,
      pattern,
      refine,
      github,
    }
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing is drawn from it
const drafts = new Map<string, Draft>()

/** Each folder's draft outlasts the dialog, so that Escape loses no answer. */
export function draftFor(root: string): Draft {
  const draft = drafts.get(root) ?? new Draft()
  drafts.set(root, draft)
  return draft
}

export const discardDraft = (root: string): boolean => drafts.delete(root)
