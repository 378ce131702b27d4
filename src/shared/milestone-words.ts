import { type Entry, failedItems } from './model/milestone'

const DECIDED = { retry: 'has it try again', accept: 'overruled the rejection', abandon: 'abandoned the milestone' }

export function describeEntry(entry: Entry): string {
  if (entry.kind === 'answer')
    return `${entry.by} ${entry.amended ? 'amended the contract, and ' : ''}${DECIDED[entry.decision]}`
  if (entry.status === 0) return '0, rejected'
  const failed = failedItems(entry)
  return failed.length ? `1, accepted, and finds that this fails: ${failed.join(', ')}` : '1, accepted'
}
