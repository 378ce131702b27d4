import { Chart, type Plugin } from 'chart.js'
import { scaleLinear } from 'd3-scale'
import { colour, limitBand } from '../run/chart'
import type { Lane, Point } from './lanes'
import type { Span } from './span'

/** Each lane's scale is this wide, so that their time axes line up. */
export const SCALE_PX = 68
/** Samples get a dot each once they are this far apart. */
const DOTTED_PX = 10
const DOT_PX = 2.5
const LABEL_PX = 13

/** A stretch between two gaps that is too short to be seen as a line gets dots, and so do sparse samples. */
const dots: Plugin<'line'> = {
  id: 'dots',
  afterDatasetsDraw({ ctx, data, chartArea, scales: { x, y } }) {
    if (!x || !y) return
    for (const dataset of data.datasets) {
      const points = dataset.data as Point[]
      const pixelOf = (index: number): number => x.getPixelForValue(points[index]?.x ?? NaN)
      ctx.beginPath()
      for (let start = 0, end = 0; start < points.length; start = ++end) {
        while (typeof points[end]?.y === 'number') end++
        const lengthPx = pixelOf(end - 1) - pixelOf(start)
        if (lengthPx > DOT_PX && lengthPx < (end - start - 1) * DOTTED_PX) continue
        for (let index = start; index < end; index++) {
          const [left, top] = [pixelOf(index), y.getPixelForValue(points[index]?.y ?? NaN)]
          if (left < chartArea.left - 1) continue
          ctx.moveTo(left, top)
          ctx.arc(left, top, DOT_PX, 0, 2 * Math.PI)
        }
      }
      ctx.fillStyle = String(dataset.borderColor)
      ctx.fill()
    }
  },
}

/** Where the lines have different limits, no band is right for all. Each gets its bounds in its own colour. */
const ownLimits = (lane: () => Lane | null): Plugin<'line'> => ({
  id: 'ownLimits',
  beforeDatasetsDraw({ ctx, data, chartArea, scales: { y } }) {
    const { limit: shared, lines = [] } = lane() ?? {}
    if (shared || !y) return
    ctx.save()
    ctx.setLineDash([6, 6])
    for (const [index, { limit }] of lines.entries()) {
      ctx.strokeStyle = String(data.datasets[index]?.borderColor)
      // A bound that two lines share shows both colours.
      ctx.lineDashOffset = 6 * index
      ctx.beginPath()
      for (const bound of [limit?.min, limit?.max].filter((each) => typeof each === 'number')) {
        ctx.moveTo(chartArea.left, y.getPixelForValue(bound))
        ctx.lineTo(chartArea.right, y.getPixelForValue(bound))
      }
      ctx.stroke()
    }
    ctx.restore()
  },
})

/** One channel's canvas. It takes its colours when it is made. */
export class LaneChart {
  private readonly chart: Chart<'line', Point[]>
  private readonly colours = [0, 1, 2, 3].map((index) => colour(`series-${index}`))
  private lane: Lane | null = null

  constructor(canvas: HTMLCanvasElement) {
    this.chart = new Chart<'line', Point[]>(canvas, {
      type: 'line',
      data: { datasets: [] },
      plugins: [limitBand(() => this.lane?.limit ?? null), ownLimits(() => this.lane), dots],
      options: {
        animation: false,
        parsing: false,
        normalized: true,
        maintainAspectRatio: false,
        events: [],
        layout: { autoPadding: false },
        elements: { point: { radius: 0 }, line: { borderJoinStyle: 'bevel' } },
        plugins: { legend: false, tooltip: false } as object,
        scales: {
          x: { type: 'linear', display: false },
          y: {
            type: 'linear',
            bounds: 'data',
            grid: { color: colour('line') },
            ticks: {
              color: colour('muted'),
              font: { size: 11 },
              autoSkip: false,
              // The scale's width is fixed, so there is no need to measure every label.
              sampleSize: 1,
              callback: (value) => String(Number(Number(value).toPrecision(9))),
            },
            afterBuildTicks: (scale) => {
              scale.ticks = ticksFor(scale, scale.chart.height)
            },
            afterFit: (scale) => Object.assign(scale, { width: SCALE_PX, paddingTop: 0, paddingBottom: 0 }),
          },
        },
      },
    })
  }

  draw(lane: Lane, { from, to }: Span): void {
    const { chart } = this
    this.lane = lane
    chart.data.datasets = lane.lines.map(({ points, colour: index }, at) =>
      Object.assign(chart.data.datasets[at] ?? {}, {
        data: points,
        borderColor: this.colours[index],
        // A line of one pixel is drawn many times faster, which counts where there are two points to a pixel.
        borderWidth: points.length > chart.width / 4 ? 1 / chart.currentDevicePixelRatio : 1.75,
      }),
    )
    Object.assign(chart.config.options?.scales?.x ?? {}, { min: from, max: to })
    Object.assign(chart.config.options?.scales?.y ?? {}, rangeOf(lane))
    chart.update('none')
  }

  destroy(): void {
    this.chart.destroy()
  }
}

/** Round values, as many as fit, and none so near an edge that its label is cut. Chart.js would count from `min`. */
function ticksFor({ min, max }: { min: number; max: number }, heightPx: number): { value: number }[] {
  const edge = ((max - min) * LABEL_PX) / 2 / heightPx
  const scale = scaleLinear().domain([min + edge, max - edge])
  const fits = ([a = 0, b = Infinity]: number[]): boolean => b - a >= 2 * edge
  const usual = Math.min(5, Math.round(heightPx / 40))
  const choices = [usual, usual + 1, usual + 2, usual + 3].map((count) => scale.ticks(count)).filter(fits)
  return (choices.find(({ length }) => length > 1) ?? choices.at(-1) ?? []).map((value) => ({ value }))
}

/** Holds every sample in view and the limit's bounds, clear of the edges. */
function rangeOf({ lines }: Lane): { min: number; max: number } {
  const values = lines
    .flatMap(({ limit, statistics }) => [limit, statistics])
    .flatMap((bounds) => [bounds?.min, bounds?.max])
    .filter((value) => typeof value === 'number')
  const [min, max] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1]
  const margin = (max - min) * 0.15 || Math.abs(max) * 0.05 || 1
  return { min: min - margin, max: max + margin }
}
