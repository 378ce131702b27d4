/** Where the operator is among the milestones. It outlasts a visit to another view. */
export const place = $state<{ onBoard: boolean; name: string | null }>({ onBoard: false, name: null })

/** What has been typed and not yet taken, so that closing a dialog loses nothing. */
export const drafts = $state<Record<string, string>>({})
