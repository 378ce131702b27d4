/** The lot and the variant that the operator is testing. They last while the workspace is open. */
class Choice {
  /** Null until the operator has named one: the lot that was tested last is then meant. */
  lot = $state<string | null>(null)
  /** Empty until the operator has picked one. */
  variant = $state('')
}

let current = { root: '', choice: new Choice() }

export function choiceFor(root: string): Choice {
  if (current.root !== root) current = { root, choice: new Choice() }
  return current.choice
}
