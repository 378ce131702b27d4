import { describeBasis } from '../../../shared/model/project'
import type { Run } from '../../../shared/model/run'
import { wholeWording } from '../../../shared/model/wording'
import type { Entry } from '../../ledger/events'
import { describeAmendment, describeScope as describeApproval, short } from '../../ledger/rows'
import { lotSection } from '../lots/report'
import { type Dossier, faultsOf } from './dossier'
import { code, type Content, facts, markup, page, phrase, status, table, unbroken, when } from './html'
import { instrumentTable } from './instruments'
import { otherEvidence } from './others'
import { caveatsOf, performed, markedVerdict } from './performed'
import { Pictures } from './pictures'
import { shortfallOf, titleOf } from './records'
import { describeScope } from './scope'

/** With more runs than this, a plain PASS is only a row, unless everything was asked for. */
const MAX_RUNS_IN_FULL = 20

function approvalRow(entry: Entry): Content[][] {
  const row = (who: string | null, what: Content): Content[][] => [[unbroken(when(entry.at)), who, what]]
  switch (entry.type) {
    case 'grant':
      return row(
        entry.grant.operator,
        markup`Approved ${code(short(entry.grant.candidate))} as ${entry.grant.id}. ${describeApproval(entry.grant)}`,
      )
    case 'amendment':
      return row(null, `${describeAmendment(entry)}.`)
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

/** The approvals that the report's runs and records were made under, and the last one. */
function approvals({ scope, entries, runs, records }: Dossier): Content {
  const used = new Set([
    ...runs.map(({ grant: approval }) => approval),
    ...records.map(({ fields }) => /\bgrant ([^\s;]+)/.exec(fields.Configuration ?? '')?.[1]),
    entries.findLast((entry) => entry.type === 'grant')?.grant.id,
  ])
  const isShown = (entry: Entry): boolean =>
    scope.of === 'all' || !('grant' in entry) || used.has(entry.type === 'grant' ? entry.grant.id : entry.grant)
  const others = entries.filter((entry) => entry.type === 'grant' && !isShown(entry)).length
  return markup`<h2>Approvals</h2>${table(['When', 'Who', 'What'], entries.filter(isShown).flatMap(approvalRow))}
${others > 0 && markup`<p class="quiet">Earlier approvals, which nothing in this report used: ${others}.</p>`}`
}

/** All that counts against the candidate, whatever the scope. */
function failures({ scope, project: { signOff }, failedRecords, runs, records }: Dossier): Content {
  const held = new Set([...runs.flatMap(({ evidence }) => evidence), ...records.map(({ id }) => id)])
  const cite = (ids: string[]): Content => [
    ids.join(', '),
    'name' in scope && !ids.some((id) => held.has(id)) && markup` <span class="quiet whole">not in this report</span>`,
  ]
  const rows = [
    ...signOff.failingGates.map((name) => [`The code check "${name}" fails.`, '', 'No']),
    ...signOff.findings.map(({ text, evidence, setAside }) => [
      text,
      cite(evidence),
      setAside ? `By ${setAside.operator}: ${setAside.reason}` : 'No',
    ]),
    ...failedRecords.map((record) => [
      `${titleOf(record)} failed. ${shortfallOf(record)}`,
      cite([record.id]),
      'It decides no requirement',
    ]),
  ]
  return (
    rows.length > 0 && markup`<h2>Failures and unfinished work</h2>${table(['What', 'Evidence', 'Set aside'], rows)}`
  )
}

function requirements({ scope, project }: Dossier): Content {
  const rows = project.requirements.map((requirement) => {
    const { id, status: word, note, evidence, passedInSimulation } = requirement
    const remark = describeBasis(requirement) && `(${describeBasis(requirement)})`
    const why = note ?? (passedInSimulation && word !== 'PASS' && `Passed in simulation, ${passedInSimulation}.`)
    return [
      markup`<strong class="whole">${id}</strong>`,
      phrase(wholeWording(requirement)),
      status(word, remark),
      [evidence.join(', '), why].filter(Boolean).join('. '),
    ]
  })
  const caution = markup`<p class="quiet lead">These statuses are the whole project's, and may rest on runs that this report leaves out.</p>`
  return markup`<h2>Requirements</h2>${'name' in scope && caution}${table(['Id', 'Criterion', 'Status', 'Evidence'], rows, 'requirements')}`
}

function runTable({ runs, candidate }: Dossier): Content {
  const rows = runs.map((run) => [
    run.evidence.join(', '),
    unbroken(when(run.startedAt)),
    unbroken(run.procedure),
    run.serial,
    markedVerdict(run),
    [...(run.candidate === candidate ? [] : [`Of candidate ${short(run.candidate)}.`]), ...caveatsOf(run)].join(' '),
  ])
  return markup`<h2>Runs</h2>${table(['Record', 'Began', 'Procedure', 'Unit', 'Verdict', 'Note'], rows)}`
}

function runsInFull({ scope, runs }: Dossier): Run[] {
  if (scope.of === 'all' || runs.length <= MAX_RUNS_IN_FULL) return runs
  const plain = runs.filter((run) => run.verdict === 'PASS' && caveatsOf(run).length === 0)
  const newest = plain.find(({ procedure }) => procedure === 'validation')
  const brief = new Set(plain.filter((run) => run !== newest))
  return runs.filter((run) => !brief.has(run))
}

function hashes({ entries }: Dossier, shown: Set<string>): Content {
  const rows = entries.flatMap((entry) =>
    entry.type === 'evidence' && shown.has(entry.record)
      ? [{ path: entry.file, sha256: entry.sha256 }, ...entry.artifacts].map(({ path, sha256 }) => [
          entry.record,
          code(path),
          code(sha256),
        ])
      : [],
  )
  return markup`<h2>Hashes</h2><p class="quiet lead">SHA-256, with the line ends of text as LF. A record's hash is of its own lines, not of its whole file. This page is not signed: run ${code('benchgate verify')} on the workspace.</p>
${table(['Record', 'File', 'Hash'], rows, 'hashes')}`
}

/** One self-contained page, fit to print. */
export async function htmlReport(dossier: Dossier): Promise<string> {
  const { scope, project, candidate, verification, runs, records, leftOut, at } = dossier
  const { title, phase, phaseHolds, signOff } = project
  const faults = faultsOf(dossier)
  const [inFull, pictures] = [runsInFull(dossier), new Pictures(dossier)]
  const [sections, others]: [Content[], Content[]] = [[], []]
  for (const run of inFull) sections.push(await performed(dossier, pictures, run))
  for (const record of records) others.push(await otherEvidence(dossier, record))
  const brief = runs.length - inFull.length
  const omitted = [
    ...leftOut,
    ...(brief ? [`The steps and hashes of runs that passed with nothing to note: ${brief}`] : []),
  ]
  const isSimulated = runs.length > 0 && runs.every(({ simulated }) => simulated)

  return page(
    `${title}: validation report${'name' in scope ? `, ${scope.of} ${scope.name}` : ''}`,
    markup`<h1>${title}</h1>
${facts([
  ['This report', markup`<strong>${describeScope(scope)}</strong>`],
  ['Left out', omitted.length ? `${omitted.join('. ')}.` : 'Nothing'],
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
${isSimulated && markup`<p class="alert"><strong>Every run in this report was simulated.</strong> No hardware was tested in them.</p>`}
${dossier.lot && lotSection(dossier.lot.lot)}
${failures(dossier)}
${requirements(dossier)}
${(runs.length > 0 || records.length === 0) && runTable(dossier)}
${instrumentTable(runs)}
${sections.length > 0 && markup`<h2>Procedures as performed</h2>${sections}`}
${others.length > 0 && markup`<h2>Recordings and other evidence</h2>${others}`}
${approvals(dossier)}
${hashes(dossier, new Set([...inFull.flatMap(({ evidence }) => evidence), ...records.map(({ id }) => id)]))}`,
  )
}
