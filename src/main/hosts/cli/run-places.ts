// `benchgate run` on several labgrid places at once.
import type { Params } from '../../../shared/api'
import { call } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import type { PlaceRun, PlaceRuns } from '../../../shared/model/places'
import { isTroubled } from '../../gate/safety'
import type { Attachment } from '../attach'
import { confirmUnsafeStart, type Context, describeBench, EXIT, type ExitCode } from './context'
import { describeYield } from './lot'
import { exitOf, leaveAtEnd, type RunOptions, splitPlace } from './run'
import { runJson } from './run-report'

export const isSideBySide = ({ places, place = [] }: RunOptions): boolean => places !== undefined || place.length > 1

function requestOf(options: RunOptions): Params<'places.run'> {
  const { places, place = [], lot, variant, section: sections, operator } = options
  const unfit = (['rehearse', 'each', 'from', 'serial'] as const).find((key) => options[key] !== undefined)
  if (unfit || options.procedure !== 'validation') {
    const next = unfit === 'serial' ? 'Give each its own, as in --place b1=SN001.' : 'Run one place at a time for that.'
    throw new BenchError('input', `--${unfit ?? 'procedure'} does not go with several places.`, next)
  }
  if (places !== undefined && places !== 'all' && !/^[1-9]\d{0,5}$/.test(places)) {
    throw new BenchError('input', `--places takes a number or "all", not "${places}".`, 'To name them, repeat --place.')
  }
  const wanted = places === undefined ? place.map(splitPlace) : places === 'all' ? places : Number(places)
  return { places: wanted, lot, variant, sections, operator }
}

function describe({ place, status, serial, verdict, marginal, simulated, detail, bench }: PlaceRun): string {
  if (status !== 'ended') return `${place}: ${status === 'not run' ? 'NOT RUN. ' : ''}${detail}`
  const unit = serial && serial !== place ? `, unit ${serial}` : ''
  return `${place}${unit}: ${verdict}${marginal ? ' (marginal)' : ''}${simulated ? ' in simulation' : ''}, bench ${bench}. ${detail}`.trim()
}

/** Starts the runs, and follows them to their end. */
async function follow(
  workspace: Attachment,
  request: Params<'places.run'>,
  say: (line: string) => void,
): Promise<PlaceRuns> {
  const told = new Map<string, string>()
  const seen: PlaceRuns[] = []
  let see = (runs: PlaceRuns): unknown => seen.push(runs)
  const unsubscribe = workspace.subscribe(({ topic, value }) => topic === 'places' && value && see(value))
  try {
    const first = await call(workspace, 'places.run', request)
    return await new Promise((resolve, reject) => {
      see = (runs) => {
        if (runs.id !== first.id) return
        for (const each of runs.runs.filter((run) => told.get(run.place) !== describe(run))) {
          told.set(each.place, describe(each))
          say(describe(each))
        }
        if (runs.ended) resolve(runs)
      }
      seen.forEach(see)
      void workspace.lost.then(() => call(workspace, 'workspace.state', {})).catch(reject)
    })
  } finally {
    unsubscribe()
  }
}

export function runPlaces(context: Context, options: RunOptions): Promise<ExitCode> {
  const { terminal } = context
  const request = requestOf(options)
  return context.attached('run', async (workspace) => {
    const confirmUnsafe = await confirmUnsafeStart(workspace, terminal, terminal.interactive && !options.unattended)
    leaveAtEnd(workspace)
    const say = (line: string): void => (terminal.json ? undefined : terminal.say(line))
    const { lot, runs } = await follow(workspace, { ...request, confirmUnsafe }, say)
    const made = await Promise.all(runs.map(({ run: id }) => (id ? call(workspace, 'run.read', { id }) : null)))
    const counted = made.find((run) => run?.serial && run.evidence.length)
    const figures = counted && (await call(workspace, 'lots.read', { lot, simulated: counted.simulated, units: 1 }))
    const { bench } = await call(workspace, 'workspace.state', {})
    const places = runs.map(({ place, verdict, failure }, at) => ({
      place,
      verdict,
      run: made[at] ? runJson(made[at]) : null,
      failure,
    }))
    const troubled = bench.devices.filter(({ state }) => state !== 'SAFE')
    terminal.result({ lot, bench: bench.state, places }, [
      '',
      ...runs.map(describe),
      ...(figures ? [describeYield(figures)] : []),
      ...describeBench({ ...bench, devices: troubled }),
    ])
    const passed = made.every((run, at) => run && exitOf(run) === EXIT.good && runs[at]?.verdict === 'PASS')
    return passed && !isTroubled(bench.state) ? EXIT.good : EXIT.notPassed
  })
}
