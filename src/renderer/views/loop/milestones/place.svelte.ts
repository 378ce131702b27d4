/** Where the operator is among the milestones. It outlasts a visit to another view. */
export const place = $state<{ onBoard: boolean; name: string | null }>({ onBoard: false, name: null })

/** Text that has been typed but not submitted, so that closing a dialog loses nothing. */
export const drafts = $state<Record<string, string>>({})
