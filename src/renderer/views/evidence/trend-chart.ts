import { Chart, type ChartDataset } from 'chart.js'
import type { Trend } from '../../../shared/model/trend'
import { shortHash } from '../../core/format'
import { colour, marksOf } from '../../run/chart'

/** With more runs than this, only some have a label, and only a failure has a mark. */
const CROWDED = 200

type Dataset = ChartDataset<'line', { x: number; y: number | null }[]>

/** Each bound is drawn across its own run, so that a limit which was changed shows as a step. */
function bound({ points }: Trend, side: 'min' | 'max'): Dataset {
  return {
    data: points.flatMap(({ limit }, at) =>
      [-1, 1].flatMap((way) => {
        const [y, beside] = [limit?.[side] ?? null, points[at + way]]
        return beside && (beside.limit?.[side] ?? null) === y ? [] : { x: at + way / 2, y }
      }),
    ),
    borderColor: colour('good'),
    borderDash: [6, 4],
    borderWidth: 1.5,
    pointRadius: 0,
  }
}

function readings({ points }: Trend, simulated: boolean): Dataset {
  const own = colour(simulated ? 'sim' : 'series-0')
  return {
    data: points.map(({ value }, x) => ({ x, y: value })),
    borderColor: own,
    backgroundColor: own,
    borderWidth: points.length > CROWDED ? 1 : 2,
    ...marksOf(points, own, 'circle', points.length > CROWDED ? 0 : points.length > 60 ? 2 : 4),
  }
}

/** Draws the runs side by side, oldest first. A line and a hash mark where a new candidate begins. */
export function drawTrend(canvas: HTMLCanvasElement, trend: Trend, simulated: boolean): () => void {
  const { points, unit } = trend
  const every = Math.ceil(points.length / CROWDED)
  const begins = (at: number): boolean => points[at]?.run.candidate !== points[at - every]?.run.candidate
  const label = (at: number): string[] => {
    const { evidence = [], candidate = '' } = points[at]?.run ?? {}
    return [evidence[0] ?? '', begins(at) ? shortHash(candidate).slice(0, 7) : '']
  }
  const chart = new Chart(canvas, {
    type: 'line',
    data: { datasets: [readings(trend, simulated), bound(trend, 'min'), bound(trend, 'max')] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: 'en-US',
      events: [],
      plugins: { legend: { display: false } },
      scales: {
        x: {
          type: 'linear',
          min: -0.5,
          max: points.length - 0.5,
          afterBuildTicks: (axis) =>
            (axis.ticks = points.flatMap((_, value) => (value % every === 0 ? { value } : []))),
          ticks: { color: colour('muted'), maxRotation: 0, callback: (at) => label(Number(at)) },
          grid: { color: ({ tick }) => (tick && begins(tick.value) ? colour('line-strong') : 'transparent') },
        },
        y: {
          type: 'linear',
          grace: '8%',
          title: { display: true, text: unit, color: colour('muted') },
          ticks: { color: colour('muted'), maxTicksLimit: 7 },
          grid: { color: colour('line') },
        },
      },
    },
  })
  return () => chart.destroy()
}
