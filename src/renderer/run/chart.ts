import {
  Chart,
  type ChartConfiguration,
  type ChartDataset,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  type Plugin,
  PointElement,
  type PointStyle,
  type Scale,
  Tooltip,
} from 'chart.js'
import type { Verdict } from '../../shared/model/run'
import { type Layout, layOut } from '../../shared/points'
import { type Bounds, boundsOf, labelled, type Plot, plottable } from './readings'

Chart.register(LineController, LineElement, PointElement, LinearScale, LogarithmicScale, Legend, Tooltip)
Chart.defaults.font.family = "'Inter Variable', system-ui, sans-serif"
Chart.defaults.font.size = 13

type Point = { x: number; y: number | null }
export type SweepChart = Chart<'line', Point[]>
type Configuration = ChartConfiguration<'line', Point[]>

const SERIES_COLOURS = 4
const SHAPES = ['circle', 'rect', 'triangle', 'rectRot'] as const

export const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)
const shapeOf = (index: number): PointStyle =>
  SHAPES[(index + Math.floor(index / SERIES_COLOURS)) % SHAPES.length] ?? 'circle'

/** Shades the band in which a reading passes, and draws a line at each bound. */
export function limitBand(limit: () => Bounds | null): Plugin<'line'> {
  return {
    id: 'limitBand',
    beforeDatasetsDraw({ ctx, chartArea: area, scales: { y } }) {
      const bounds = limit()
      if (!bounds || !y) return
      const top = bounds.max === null ? area.top : y.getPixelForValue(bounds.max)
      const bottom = bounds.min === null ? area.bottom : y.getPixelForValue(bounds.min)
      ctx.save()
      // The shading goes behind the grid, and the bounds in front of it.
      ctx.globalCompositeOperation = 'destination-over'
      ctx.fillStyle = colour('good-soft')
      ctx.fillRect(area.left, top, area.width, bottom - top)
      ctx.globalCompositeOperation = 'source-over'
      ctx.strokeStyle = colour('good')
      ctx.setLineDash([6, 4])
      ctx.beginPath()
      for (const bound of [bounds.min, bounds.max]) {
        if (bound === null) continue
        ctx.moveTo(area.left, y.getPixelForValue(bound))
        ctx.lineTo(area.right, y.getPixelForValue(bound))
      }
      ctx.stroke()
      ctx.restore()
    },
  }
}

/** A mark for each reading: a large cross where it failed, and otherwise the line's own. */
export function marksOf(
  readings: { verdict: Verdict }[],
  own: string,
  shape: PointStyle,
  radius: number,
): Omit<ChartDataset<'line', Point[]>, 'data'> {
  const bad = colour('bad')
  const failed = readings.map(({ verdict }) => verdict === 'FAIL')
  return {
    pointStyle: failed.map((is) => (is ? 'crossRot' : shape)),
    pointBorderColor: failed.map((is) => (is ? bad : own)),
    pointBorderWidth: failed.map((is) => (is ? 3 : 1)),
    pointRadius: failed.map((is) => (is ? 8 : radius)),
  }
}

function series({ label, x, readings: points }: Layout['lines'][number], index: number): ChartDataset<'line', Point[]> {
  const own = colour(`series-${index % SERIES_COLOURS}`)
  return {
    label,
    data: points.map((reading, at) => ({ x: x[at] ?? 0, y: plottable(reading) })),
    borderColor: own,
    backgroundColor: own,
    borderWidth: 2,
    ...marksOf(points, own, shapeOf(index), points.length > 60 ? 1.5 : 3.5),
  }
}

/** A computed limit differs from point to point, so it has no band. */
const limitOf = ({ points: [first], unit }: Plot): Bounds | null =>
  first && !first.limitFormula ? boundsOf(first.limit, unit) : null

/** The powers of ten within the span of some values. */
function decadesOf(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b)
  const [from, to] = [Math.ceil(Math.log10(sorted[0] ?? 1)), Math.floor(Math.log10(sorted.at(-1) ?? 1))]
  return Array.from({ length: to - from + 1 }, (_, index) => Number(`1e${from + index}`))
}

function configure(plot: Plot): Pick<Configuration, 'data'> & { options: NonNullable<Configuration['options']> } {
  const axis = (text: string): object => ({
    title: { display: true, text, color: colour('muted') },
    ticks: { color: colour('muted'), maxTicksLimit: 7 },
    grid: { color: colour('line') },
  })
  const { axis: swept, keys, lines } = layOut(plot.sweep, plot.points)
  const decades = swept.log ? decadesOf(lines.flatMap(({ x }) => x)) : []
  // The ticks between the decades would print over each other.
  const sparse = decades.length > 1 && {
    afterBuildTicks: (scale: Scale) => (scale.ticks = decades.map((value) => ({ value }))),
    ticks: { color: colour('muted'), callback: (value: number | string) => String(value) },
  }
  const named = keys && {
    min: -0.5,
    max: keys.length - 0.5,
    ticks: { color: colour('muted'), stepSize: 0.5, callback: (at: number | string) => keys[Number(at)] ?? '' },
  }
  const { min = null, max = null } = limitOf(plot) ?? {}
  return {
    data: { datasets: lines.map(series) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      // Records write numbers with a dot, and so does the chart.
      locale: 'en-US',
      interaction: { mode: 'nearest', intersect: false },
      plugins: {
        legend: {
          display: plot.sweep.axes.length > 1,
          // A click on the legend must not hide a series that failed.
          onClick: () => {},
          labels: {
            usePointStyle: true,
            boxHeight: 7,
            // By default a series is keyed by its first point, which may be a failed one.
            generateLabels: ({ data }) =>
              data.datasets.map(({ label = '', borderColor }, index) => ({
                text: label,
                fontColor: colour('text'),
                fillStyle: String(borderColor),
                lineWidth: 0,
                pointStyle: shapeOf(index),
              })),
          },
        },
      },
      scales: {
        x: {
          type: swept.log ? 'logarithmic' : 'linear',
          bounds: 'data',
          ...axis(labelled(swept.name, swept.unit)),
          ...named,
          ...sparse,
        },
        y: {
          type: 'linear',
          grace: '12%',
          suggestedMin: min ?? max ?? undefined,
          suggestedMax: max ?? min ?? undefined,
          ...axis(plot.unit),
        },
      },
    },
  }
}

export function createChart(canvas: HTMLCanvasElement, plot: () => Plot): SweepChart {
  return new Chart(canvas, { type: 'line', ...configure(plot()), plugins: [limitBand(() => limitOf(plot()))] })
}

export function redraw(chart: SweepChart, plot: Plot): void {
  Object.assign(chart, configure(plot)).update()
}
