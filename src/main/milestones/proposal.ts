/** The line that holds an agent's draft back. It is in the contract itself, so it holds in a clone too. */
const LINE = '- milestone_proposal: 1 <!-- An agent drafted this. Nothing runs until a person accepts it. -->'
const PROPOSAL = /^\W*milestone\\?_proposal\b.*(\r?\n)*/gim

export const isProposal = (contract: string): boolean => contract.search(PROPOSAL) >= 0
export const asAccepted = (contract: string): string => contract.replace(PROPOSAL, '')
export const asProposal = (contract: string): string => `${LINE}\n\n${asAccepted(contract).trim()}\n`
