// Picks what a watcher is shown. What is not picked here never leaves the process.
import type { WorkspaceState } from '../../../shared/api'
import { needsOf } from '../../../shared/loop-need'
import { isLooping } from '../../../shared/model/loop'
import type { WatchedRun, WatchState } from '../../../shared/model/remote'
import { judgedNothing, type ListedRun, type Measurement, NOTHING_JUDGED, type Run } from '../../../shared/model/run'
import { progressOf } from '../../../shared/progress'
import { clip } from '../../app/notify/news'

const MAX_SHORTFALLS = 3
const MAX_LATEST = 6

function readingsOf({ steps, shutdown }: Run): Pick<WatchedRun, 'shortfalls' | 'latest' | 'fellShort' | 'marginal'> {
  const newest = new Map<string, Measurement>()
  const short = new Map<string, Measurement>()
  let marginal = false
  const keep = (kept: Map<string, Measurement>, reading: Measurement): void => {
    kept.delete(reading.name)
    kept.set(reading.name, reading)
  }
  for (const { attempts } of [...steps, ...shutdown]) {
    for (const reading of attempts.at(-1)?.measurements ?? []) {
      keep(newest, reading)
      if (reading.verdict !== 'PASS') keep(short, reading)
      marginal ||= reading.marginal
    }
  }
  const shortfalls = [...short.values()].slice(-MAX_SHORTFALLS).reverse()
  const latest = [...newest.values()].filter((reading) => !shortfalls.includes(reading))
  return { shortfalls, fellShort: [...short.keys()], latest: latest.slice(-MAX_LATEST).reverse(), marginal }
}

/** A run that has ended does not change, and may have a million readings. */
const ofEnded = new WeakMap<Run, WatchedRun>()

function watchedRun(run: Run, nowMs: number): WatchedRun {
  const known = ofEnded.get(run)
  if (known) return known
  const { id, procedure, status, rehearsal, simulated, serial, endedAt, activity, current, steps, shutdown } = run
  const progress = progressOf(run, nowMs)
  const watched: WatchedRun = {
    id,
    procedure,
    status,
    rehearsal,
    simulated,
    serial,
    endedAt,
    activity,
    verdict: status === 'ended' ? run.verdict : null,
    judgedNothing: judgedNothing(run),
    ending: [run.ending?.detail, run.recordError].filter(Boolean).join(' ') || null,
    progress: progress && {
      step: progress.step,
      point: progress.point,
      leftMs: progress.leftMs,
      pause: progress.pause,
    },
    step: (progress && [...steps, ...shutdown][current ?? -1]?.step.prose) ?? null,
    waiting: run.prompt !== null,
    ...readingsOf(run),
  }
  if (status === 'ended') ofEnded.set(run, watched)
  return watched
}

function endedPlace(place: string, run: ListedRun): WatchState['places'][number] {
  const { serial, simulated } = run
  const [verdict, detail] = run.judgedNothing ? (['INCONCLUSIVE', NOTHING_JUDGED] as const) : [run.verdict, '']
  return { place, status: 'ended', serial, detail, verdict, marginal: false, simulated }
}

/** Runs that a command began leave the topics when it exits. The last of them must not then stand for all. */
function placesOf({ places, project, run }: WorkspaceState): WatchState['places'] {
  if (places)
    return places.runs.map(({ place, status, serial, detail, verdict, marginal, simulated }) => ({
      place,
      status,
      serial,
      detail,
      verdict,
      marginal,
      simulated,
    }))
  const [newest] = project.runs
  if (!newest?.lot || (run && run.id !== newest.id)) return []
  const ofLot = project.runs.filter(({ lot }) => lot === newest.lot).toReversed()
  const last = new Map(
    ofLot.flatMap((each) => (each.place ? [[each.place, endedPlace(each.place, each)] as const] : [])),
  )
  return last.size > 1 ? [...last.values()] : []
}

export function watchState(state: WorkspaceState, nowMs: number): WatchState {
  const { project, gate, bench, run, panel, lease, monitor, loop } = state
  const iteration = loop.run?.iterations.at(-1)
  const isDone = loop.run?.outcome === 'validated' || loop.run?.outcome === 'completed'
  const isLent = lease?.run === null && lease.status !== 'ended'
  return {
    nowMs,
    title: project.title,
    bench: {
      state: bench.state,
      devices: bench.devices,
      trips: bench.trips,
      // An owner of an older release has none.
      places: bench.places ?? [],
      simulated: bench.simulated,
      interrupted: bench.interruption !== null,
    },
    run: run && !state.places ? watchedRun(run, nowMs) : null,
    places: placesOf(state),
    heldBy: isLent ? 'command' : panel.status === 'driving' ? (panel.byAgent ? 'agent' : 'panel') : null,
    monitor: monitor.watches.flatMap(({ device, channels, ended }) => {
      const shown = channels.filter(({ breach }) => !ended || breach)
      return shown.length ? { device, channels: shown } : []
    }),
    loop: loop.run && {
      status: loop.run.status,
      outcome: loop.run.outcome,
      iteration: iteration?.number ?? 0,
      activity: isLooping(loop.run) && iteration?.status === 'running' ? (iteration.activity ?? iteration.title) : null,
    },
    needs: [...needsOf(isDone ? { ...loop, run: null } : loop).values()].map(({ title, body }) => ({
      title,
      body: clip(body),
    })),
    failure: gate.failure?.message ?? null,
  }
}
