import type { LedgerRow } from '../../shared/model/gate'
import type { Approval } from '../gate/approval'
import type { Entry, EventOf } from './events'

export const short = (hash: string): string => hash.slice(0, 8)

export function describeScope({
  devices,
  classes,
  confined,
  expiresAt,
  uses,
  leases,
  gated,
  agents,
  standing,
}: Approval): string {
  const limits = devices.flatMap(({ name, limits }) =>
    limits.map(({ operation, band }) => `${name}.${operation} ${band.text}`),
  )
  return [
    `Devices: ${devices.map(({ name }) => name).join(', ') || 'none'}.`,
    `Classes: ${classes.join(', ')}.`,
    `Limits: ${limits.join('; ') || 'none'}.`,
    confined && `Only these sections: ${confined.sections.join(', ')}.`,
    expiresAt && `Until ${expiresAt}.`,
    uses !== null && `Runs allowed: ${uses}.`,
    leases && "The project's own commands may hold the devices.",
    gated && !leases && "The project's own commands may run gated.",
    agents && 'Agents may use it.',
    standing && 'It stands through changes of code.',
  ]
    .filter(Boolean)
    .join(' ')
}

export const describeAmendment = ({ grant: approval, candidate }: EventOf<'amendment'>): string =>
  `${approval} stands for ${short(candidate)}, whose change to bench.yaml or a profile alters nothing that is sent or counts as safe`

function summarise(entry: Entry): [summary: string, abnormal?: boolean] {
  switch (entry.type) {
    case 'genesis':
      return [`Ledger begun for ${entry.workspace}`]
    case 'grant': {
      const { operator, candidate, classes, devices } = entry.grant
      const names = devices.map(({ name }) => name).join(', ') || 'manual steps'
      return [`${operator} approved ${short(candidate)} for ${names}: ${classes.join(', ')}`]
    }
    case 'amendment':
      return [describeAmendment(entry)]
    case 'revocation':
      return [`${entry.operator ?? 'An operator'} revoked ${entry.grant}${entry.reason ? `: ${entry.reason}` : ''}`]
    case 'expiry':
      return [`${entry.grant} expired`]
    case 'refusal':
      return [`${entry.request}: ${entry.reason}`, true]
    case 'place':
      return [`The place ${entry.place} was ${entry.change}. ${entry.detail ?? ''}`.trim(), entry.change === 'lost']
    case 'session':
      return [`Opened ${entry.device} at ${entry.address}${entry.mayReset ? ', which may reset it' : ''}`]
    case 'identity':
      return [`${entry.device} is ${entry.identity}`]
    case 'next-unit':
      return [`${entry.devices.join(' and ')} may be another board from here on`]
    case 'session-end':
      return entry.lost ? [`Lost ${entry.device}: ${entry.lost}`, true] : [`Closed ${entry.device}`]
    case 'send':
      return [`${entry.device} ← ${entry.wire.join(' · ')}${entry.purpose === 'work' ? '' : ` (${entry.purpose})`}`]
    case 'lease': {
      const devices = entry.devices.join(', ') || 'no device'
      return [
        `${entry.gated ? 'Gated' : 'Leased'} ${devices}${entry.confined ? '' : ', unconfined,'} to ${entry.command ?? 'the operator'}`,
      ]
    }
    case 'lease-end':
      return [
        `The lease ended${entry.exitCode === null ? '' : ` with exit code ${entry.exitCode}`}`,
        Boolean(entry.exitCode),
      ]
    case 'saved':
      return [
        `Saved ${entry.device}: ${entry.settings.map(({ operation, value }) => `${operation} ${value}`).join(', ')}`,
      ]
    case 'run-start':
      return [`Began the ${entry.procedure} run ${entry.run}`]
    case 'run-end': {
      const { id, verdict, simulated } = entry.run
      return [`Run ${id}: ${verdict}${simulated ? ' in simulation' : ''}`, verdict !== 'PASS']
    }
    case 'bench':
      return [`${entry.device} is ${entry.state}. ${entry.detail}`, /^UN/.test(entry.state)]
    case 'trip':
      return [entry.detail, true]
    case 'confirmation':
      return [`${entry.operator ?? 'An operator'} confirmed ${entry.of}`, true]
    case 'inquiry': {
      const where = entry.visits.map(({ connection }) => connection).join('; ')
      return [`${entry.operator ?? 'An operator'} confirmed ${entry.subject}, at ${where}`]
    }
    case 'guardian':
      return [`Benchgate ${entry.cause}, and the guardian took over ${entry.devices.join(', ')}`, true]
    case 'evidence':
      return [`Hashed ${entry.record} and its files (${entry.artifacts.length})`]
    case 'requirement': {
      const how = entry.carried ? `carried forward by ${entry.carried.operator}` : entry.evidence.join(', ')
      return [`${entry.requirement} is ${entry.status} (${how})`, entry.status === 'FAIL']
    }
    case 'seen': {
      const seen = entry.ledgers.map(({ key, seq }) => `${short(key)} up to its entry ${seq}`).join(', ')
      const adopted = entry.keys.length ? `Adopted the history signed by ${entry.keys.map(short).join(', ')}` : ''
      return [[seen && `Saw the ledger of ${seen}`, adopted].filter(Boolean).join('. ')]
    }
    case 'merge': {
      const done = [
        ...entry.keys.map((key) => `took in the results of ${short(key)}`),
        ...entry.renumbered.filter(({ from, id }) => from !== id).map(({ from, id }) => `${from} became ${id}`),
        ...(entry.restored.length ? [`brought back ${entry.restored.join(', ')}`] : []),
      ]
      return [`${entry.operator} merged the history: ${done.join('; ') || 'references were renumbered'}`]
    }
    case 'removal': {
      const what = entry.removed.map(({ id, text }) => (text ? id : `files of ${id}`)).join(', ')
      return [`${entry.operator} signed for the removal of ${what}: ${entry.reason}`, true]
    }
    case 'link':
      return [`A step was ${entry.linked ? 'linked to' : 'unlinked from'} ${entry.requirement}`]
    case 'reconciliation':
      return [`${entry.operator} found: ${entry.found}`]
    case 'sign-off':
      return [`${entry.operator} signed off ${short(entry.candidate)}`]
  }
}

export function toRow(entry: Entry): LedgerRow {
  const [summary, abnormal = false] = summarise(entry)
  const { seq, at, type, hash } = entry
  return { seq, at, type, summary, abnormal, hash, detail: JSON.stringify(entry, null, 2) }
}
