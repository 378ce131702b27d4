import { describeBasis } from '../../../shared/model/project'
import type { Entry } from '../../ledger/events'
import { describeScope, short } from '../../ledger/rows'
import type { Dossier } from './dossier'
import { code, type Content, facts, markup, page, status, table, when } from './html'
import { captureCharts, performed } from './performed'

const IMPORTED = /-import\/[^/]+\.[ct]sv$/i

function approvalRow(entry: Entry): Content[][] {
  const row = (who: string | null, what: Content): Content[][] => [[when(entry.at), who, what]]
  switch (entry.type) {
    case 'grant':
      return row(
        entry.grant.operator,
        markup`Approved ${code(entry.grant.candidate)} as ${entry.grant.id}. ${describeScope(entry.grant)}`,
      )
    case 'revocation':
      return row(entry.operator, `Revoked ${entry.grant}. ${entry.reason ?? ''}`)
    case 'expiry':
      return row(null, `${entry.grant} expired.`)
    case 'requirement':
      return entry.carried
        ? row(
            entry.carried.operator,
            `Carried ${entry.requirement} forward to ${short(entry.candidate)}: ${entry.carried.reason}`,
          )
        : []
    case 'reconciliation':
      return row(entry.operator, `Reconciled the bench: ${entry.found}`)
    case 'sign-off':
      return row(
        entry.operator,
        markup`Signed off ${code(entry.candidate)}${entry.accepted.length > 0 && `, accepting ${entry.accepted.join(', ')} as claimed`}.`,
      )
    default:
      return []
  }
}

/** Recordings, leases, imports and findings: the signed records that belong to no run. */
async function otherEvidence(dossier: Dossier): Promise<Content[]> {
  const { evidence, entries } = dossier
  const ofRuns = new Set(entries.flatMap((entry) => (entry.type === 'run-end' ? entry.run.evidence : [])))
  const others = entries.filter((entry) => entry.type === 'evidence').filter(({ record }) => !ofRuns.has(record))
  return Promise.all(
    others.reverse().map(async ({ record, artifacts }) => {
      const fields = Object.entries(evidence.find(({ id }) => id === record)?.fields ?? {})
      const captures = artifacts
        .filter(({ path }) => path.endsWith('.arrows') || IMPORTED.test(path))
        .map(({ path }) => captureCharts(dossier, path))
      return markup`<h3>${record}</h3>${facts(fields.filter(([name]) => !name.startsWith('Artifacts')))}${await Promise.all(captures)}`
    }),
  )
}

/** One self-contained page, fit to print. */
export async function htmlReport(dossier: Dossier): Promise<string> {
  const { project, candidate, entries, verification, runs, unreadable, at } = dossier
  const { title, phase, phaseHolds, requirements, signOff } = project
  const faults = [
    ...verification.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`),
    ...unreadable,
  ]
  const requirementRows = requirements.map((requirement) => {
    const { id, criterion, status: word, note, evidence, passedInSimulation } = requirement
    const remark = describeBasis(requirement) && `(${describeBasis(requirement)})`
    return [
      markup`<strong style="white-space:nowrap">${id}</strong>`,
      criterion,
      status(word, remark),
      [
        evidence.join(', '),
        note ?? (passedInSimulation && word !== 'PASS' && `Passed in simulation, ${passedInSimulation}.`),
      ]
        .filter(Boolean)
        .join('. '),
    ]
  })
  const findingRows = [
    ...signOff.failingGates.map((name) => [`The ${name} gate fails.`, '', 'No']),
    ...signOff.findings.map(({ text, evidence, setAside }) => [
      text,
      evidence.join(', '),
      setAside ? `By ${setAside.operator}: ${setAside.reason}` : 'No',
    ]),
  ]
  const hashRows = entries.flatMap((entry) =>
    entry.type === 'evidence'
      ? [{ path: entry.file, sha256: entry.sha256 }, ...entry.artifacts].map(({ path, sha256 }) => [
          entry.record,
          code(path),
          code(sha256),
        ])
      : [],
  )
  const others = await otherEvidence(dossier)
  const sections: Content[] = []
  for (const run of runs) sections.push(await performed(dossier, run))

  return page(
    `${title}: validation report`,
    markup`<h1>${title}</h1>
${facts([
  ['Phase', `${phase?.value ?? 'Not stated'}${phaseHolds ? '' : ', which does not hold'}`],
  ['Sign-off', signOff.signed ? `${signOff.signed.operator}, ${when(signOff.signed.at)}` : 'None on this candidate'],
  ['Candidate', candidate ? code(candidate) : 'None'],
  [
    'Ledger',
    `${verification.ok ? 'Verified' : 'NOT verified'}. Entries: ${verification.entries}. Records and files: ${verification.evidence}.`,
  ],
  ['Signing keys', verification.keys.length ? code(verification.keys.join(' ')) : null],
  ['Exported', when(at)],
])}
${verification.notes.map((note) => markup`<p>${note}</p>`)}
${faults.length > 0 && markup`<div class="alert"><strong>This evidence is not as it was signed.</strong>${faults.map((fault) => markup`<p>${fault}</p>`)}</div>`}
${findingRows.length > 0 && markup`<h2>Failures and unfinished work</h2>${table(['What', 'Evidence', 'Set aside'], findingRows)}`}
<h2>Requirements</h2>${table(['Id', 'Criterion', 'Status', 'Evidence'], requirementRows)}
<h2>Procedures as performed</h2>${sections.length ? sections : markup`<p class="quiet">No run has been recorded.</p>`}
${others.length > 0 && markup`<h2>Other evidence</h2>${others}`}
<h2>Approvals</h2>${table(['When', 'Who', 'What'], entries.flatMap(approvalRow))}
<h2>Hashes</h2><p class="quiet">SHA-256, with the line ends of text as LF. A record's hash is of its own lines, not of its whole file. This page is not signed: run ${code('benchgate verify')} on the workspace.</p>
${table(['Record', 'File', 'Hash'], hashRows)}`,
  )
}
