// A run under way on the command line: where it is, and pausing it.
import { BenchError } from '../../../shared/errors'
import { countIn, isJudged, type Measurement, numberIn, type Run } from '../../../shared/model/run'
import { describeLeft, progressOf, type RunProgress } from '../../../shared/progress'
import { type Context, EXIT, type ExitCode } from './context'

const PAUSES = {
  requested: 'It will pause before its next point or step.',
  paused: 'Paused. The outputs stay as they are, and the trips are watched. `benchgate continue` goes on.',
}

function briefly({ name, value, unit, verdict }: Measurement): string {
  const shown = typeof value === 'number' ? Number(value.toPrecision(6)) : value
  return [name, shown ?? 'no value', value !== null && unit, verdict !== 'PASS' && verdict]
    .filter((word) => word !== false && word !== '')
    .join(' ')
}

export function progressLines({ step, point, latest, leftMs, pause }: RunProgress): string[] {
  const where = [step, point, leftMs !== null && describeLeft(leftMs)].filter(Boolean).join(', ')
  return [
    `${where}${latest.length ? `. Latest: ${latest.map(briefly).join(', ')}` : ''}`,
    ...(pause ? [PAUSES[pause]] : []),
  ]
}

/** What `status` says of the run under way. */
export function runStatus(run: Run | null): { json: object | null; lines: string[] } {
  const progress = run && progressOf(run, Date.now())
  if (!run || !progress) return { json: null, lines: [] }
  const { id, procedure, rehearsal, current } = run
  const { point = null, number = null, points = null } = run.progress?.point ? run.progress : {}
  const latest = progress.latest.map((each) => {
    const { name, value, unit, verdict } = each
    return { name, value, unit, verdict, judged: isJudged(each) }
  })
  const { leftMs, pause } = progress
  const step = numberIn(run, current ?? 0)
  return {
    json: { id, procedure, rehearsal, step, steps: countIn(run), point, number, points, latest, leftMs, pause },
    lines: [
      `Run: ${procedure}${rehearsal ? ' (rehearsal)' : ''}`,
      ...progressLines(progress).map((line) => `  ${line}`),
    ],
  }
}

async function setPause(context: Context, paused: boolean): Promise<ExitCode> {
  if (process.env.BENCHGATE_LOOP) {
    throw new BenchError('refused', "Pausing and going on are the operator's, not an agent's.", 'Ask for it.')
  }
  await context.call('read', 'run.pause', { paused })
  context.terminal.result({ paused }, [paused ? PAUSES.requested : 'The run goes on.'])
  return EXIT.good
}

export const pause = (context: Context): Promise<ExitCode> => setPause(context, true)
export const goOn = (context: Context): Promise<ExitCode> => setPause(context, false)
