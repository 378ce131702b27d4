import { readFile, stat } from 'node:fs/promises'
import path from 'node:path'
import { MAX_PHOTO_BYTES } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Attempt, Measurement, Run, StepRun } from '../../../shared/model/run'
import { stepVerdict } from '../../procedure/run-state'
import { resolveInside } from '../../system/paths'
import { titled } from '../csv'
import { OUTCOMES, readingRows } from '../run-record'
import { chart, type Line, PLOT_WIDTH } from './chart'
import type { Dossier } from './dossier'
import { code, type Content, facts, markup, status, table, when } from './html'

const PHOTO = /\/photo-\d+\.(png|jpg|webp)$/

/** A chart for each reading of a sweep, against the innermost setting, with a line for each value of the outer ones. */
function sweepCharts({ sweeps, measurements }: Attempt): Content[] {
  const charts = new Map<string, { first: Measurement; lines: Map<string, Line> }>()
  for (const measurement of measurements) {
    const { point, name, value, limit } = measurement
    if (!point) continue
    const key = `${point.sweep} ${name} ${limit?.text}`
    const found = charts.get(key) ?? { first: measurement, lines: new Map<string, Line>() }
    const outer = sweeps[point.sweep]?.axes.slice(0, -1) ?? []
    const label = outer.map((axis, depth) => `${axis.name} ${point.at[depth]} ${axis.unit}`.trim()).join(', ')
    const line = found.lines.get(label) ?? { label, x: [], y: [] }
    line.x.push(point.at.at(-1) ?? 0)
    line.y.push(typeof value === 'number' ? value : null)
    found.lines.set(label, line)
    charts.set(key, found)
  }
  return [...charts.values()].map(({ first, lines }) => {
    const axis = sweeps[first.point?.sweep ?? 0]?.axes.at(-1)
    return chart(
      titled(first),
      axis ? titled(axis) : '',
      [...lines.values()],
      first.limit?.kind === 'band' ? first.limit : null,
    )
  })
}

export async function captureCharts({ open }: Dossier, source: string): Promise<Content> {
  try {
    const series = await open(source)
    const { from, to, channels, frames, rejected, gaps, axis } = series.info()
    const { traces } = await series.view(from, to, PLOT_WIDTH)
    const charts = channels.map((channel, index) =>
      chart(
        titled(channel),
        titled(axis ?? { name: 'time', unit: 's' }),
        [{ label: '', x: traces[index]?.time ?? [], y: traces[index]?.value ?? [] }],
        channel.limit,
      ),
    )
    const counts = `Frames: ${frames}. Rejected: ${rejected}. Gaps: ${gaps}.`
    return markup`<p class="quiet">${code(path.posix.basename(source))} ${counts}</p><div class="charts">${charts}</div>`
  } catch (error) {
    return markup`<p class="alert">${source} cannot be charted. ${toFailure(error).message}</p>`
  }
}

async function photo(root: string, relative: string): Promise<Content> {
  const file = await resolveInside(root, relative).catch(() => null)
  if (!file || (await stat(file)).size > MAX_PHOTO_BYTES) return null
  const type = path.extname(relative).slice(1).replace('jpg', 'jpeg')
  return markup`<figure><img alt="${path.posix.basename(relative)}" src="data:image/${type};base64,${await readFile(file, 'base64')}"></figure>`
}

async function attemptOf(dossier: Dossier, attempt: Attempt, label: string): Promise<Content> {
  const { outcome, reason, notes, log, leases, captures, artifacts } = attempt
  const readings = readingRows(attempt).map(([name, value, limit, verdict = '']) => [
    name,
    value,
    limit,
    verdict === 'PASS' && !limit ? 'no limit' : status(verdict),
  ])
  const lines = [...log, ...leases.map(({ command, confined }) => `Ran ${command}${confined ? '' : ', unconfined'}`)]
  return markup`<p class="quiet">${label}${when(attempt.startedAt)}, ${OUTCOMES[outcome ?? 'interrupted']}. ${reason} ${lines.join('; ')}</p>
${notes.map((note) => markup`<p>Note: ${note}</p>`)}
${readings.length > 0 && table(['Reading', 'Value', 'Limit', 'Verdict'], readings)}
${captures.length > 0 && markup`<p class="quiet">A captured channel's value is its sample nearest to its limit, or its mean if it has none.</p>`}
<div class="charts">${sweepCharts(attempt)}${await Promise.all(artifacts.filter((file) => PHOTO.test(file)).map((file) => photo(dossier.project.root, file)))}</div>
${await Promise.all(captures.map(({ source }) => captureCharts(dossier, source)))}`
}

async function stepOf(dossier: Dossier, run: Run, stepRun: StepRun, place: string): Promise<Content> {
  const { step, attempts, requirements } = stepRun
  const verdict = attempts.length ? status(stepVerdict(stepRun), run.simulated ? 'in simulation' : '') : 'Not reached'
  const label = (index: number): string =>
    attempts.length > 1 ? `Attempt ${index + 1}, ${attempts[index]?.verdict}: ` : ''
  return markup`<div class="step"><h4>${place}: ${verdict} <span class="quiet">${requirements.join(', ')}</span></h4>
${step.hazards.map((hazard) => markup`<p><strong>${hazard.replaceAll('**', '')}</strong></p>`)}<p>${step.prose}</p>
${await Promise.all(attempts.map((attempt, index) => attemptOf(dossier, attempt, label(index))))}</div>`
}

/** A run as it was performed. */
export async function performed(dossier: Dossier, run: Run): Promise<Content> {
  const { procedure, evidence, verdict, simulated, ending, devices } = run
  const steps = [
    ...run.steps.map((step, index) => stepOf(dossier, run, step, `Step ${index + 1}`)),
    ...run.shutdown.map((step, index) => stepOf(dossier, run, step, `Shutdown ${index + 1}`)),
  ]
  return markup`<h3>${evidence.join(', ')}: ${procedure}, ${status(verdict ?? 'INCONCLUSIVE', simulated ? 'in simulation' : '')}</h3>
${facts([
  ['Began', `${when(run.startedAt)}${run.operator ? `, by ${run.operator}` : ''}`],
  ['Unit under test', run.serial],
  ['Candidate', code(run.candidate)],
  ['Grant', run.grant],
  ['Ending', ending?.cause === 'completed' ? null : (ending?.detail ?? null)],
  ...devices.map(({ name, identity, state, detail }): [string, Content] => [
    name,
    markup`${identity && code(identity)} ${status(state)}. ${detail}`,
  ]),
])}${await Promise.all(steps)}`
}
