/** What has been typed or chosen for a prompt, and not yet sent. */
class AnswerDraft {
  readings = $state<string[]>([])
  reason = $state('')
  note = $state('')
  photos = $state<FileList>()
}

let last = { question: '', draft: new AnswerDraft() }

/** It outlasts a look at another view. Another question gets an empty one. */
export function draftFor(question: string): AnswerDraft {
  if (last.question !== question) last = { question, draft: new AnswerDraft() }
  return last.draft
}
