import { scaleLinear, scaleLog } from 'd3-scale'
import { type Band, within } from '../../../shared/limit'
import { type Content, markup } from './html'

export const PLOT_WIDTH = 380
const [LEFT, TOP, HEIGHT, WIDTH, TOTAL_HEIGHT] = [62, 8, 150, 456, 196]
/** Above this many, points are not marked one by one. */
const MARKED_POINTS = 60
const LINE_COLOURS = ['#24568f', '#7a4fa3', '#0f766e', '#8a5a00', '#566072']

export interface Line {
  label: string
  x: number[]
  /** A null is a gap. */
  y: (number | null)[]
  /** Which points failed, where the limit that is drawn does not tell. */
  failed?: boolean[]
}

function spanOf(values: number[]): [number, number] {
  const [min, max] = values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  )
  const pad = min === max ? Math.abs(min) / 20 || 1 : 0
  return [min - pad, max + pad]
}

/** A chart as SVG, which prints sharply and needs no script. With `keys`, an x is a place in that list. */
export function chart(
  title: string,
  xTitle: string,
  lines: Line[],
  limit: Band | null,
  { log = false, keys = null }: { log?: boolean; keys?: string[] | null } = {},
): Content {
  const values = lines.flatMap(({ y }) => y.filter((value) => value !== null))
  if (values.length === 0) return null
  const bounds = [limit?.min, limit?.max].filter((bound) => typeof bound === 'number')
  const [low, high] = spanOf([...values, ...bounds])
  const span = keys ? [-0.5, keys.length - 0.5] : spanOf(lines.flatMap((line) => line.x))
  const x = (log ? scaleLog : scaleLinear)(span, [LEFT, LEFT + PLOT_WIDTH])
  const xTicks =
    keys?.map((key, place) => [place, key] as const) ??
    x.ticks(6).map((tick) => [tick, x.tickFormat(6, log ? '~s' : undefined)(tick)] as const)
  const y = scaleLinear([low - (high - low) / 20, high + (high - low) / 20], [TOP + HEIGHT, TOP]).nice()
  const at = (position: number): string => position.toFixed(1)
  const [bandTop, bandBottom] = [
    limit?.max === null ? TOP : y(limit?.max ?? 0),
    limit?.min === null ? TOP + HEIGHT : y(limit?.min ?? 0),
  ]

  const draw = (line: Line, index: number): Content => {
    const colour = LINE_COLOURS[index % LINE_COLOURS.length]
    const points = line.y.flatMap((value, row) =>
      value === null ? [] : [{ value, row, place: `${at(x(line.x[row] ?? 0))},${at(y(value))}` }],
    )
    const path = points
      .map(({ row, place }) => `${typeof line.y[row - 1] === 'number' ? 'L' : 'M'}${place}l0,0`)
      .join('')
    // A PDF viewer draws no square for a stroke of no length.
    const dots = (wanted: typeof points): string => wanted.map(({ place }) => `M${place}h0.01`).join('')
    const outside = points.filter(({ value, row }) => line.failed?.[row] ?? (limit && !within(limit, value)))
    return markup`<g fill="none" stroke-linecap="round" stroke-linejoin="round"><path d="${path}" stroke="${colour}" stroke-width="1.3"/>
<path d="${points.length > MARKED_POINTS ? '' : dots(points)}" stroke="${colour}" stroke-width="5"/>
<path d="${dots(outside)}" stroke="#b3261e" stroke-width="7" stroke-linecap="square"/></g>`
  }
  const rule = (value: number, style: Content): Content =>
    markup`<path d="M${LEFT},${at(y(value))}h${PLOT_WIDTH}" ${style}/>`
  const legend =
    lines.length > 1 &&
    lines.map(
      ({ label }, index) => markup` <span style="color:${LINE_COLOURS[index % LINE_COLOURS.length]}">● ${label}</span>`,
    )

  return markup`<figure><figcaption><strong>${title}</strong>${limit && `, limit ${limit.text}`}${legend}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${TOTAL_HEIGHT}" role="img" aria-label="${title}">
${limit && markup`<rect x="${LEFT}" y="${at(bandTop)}" width="${PLOT_WIDTH}" height="${at(bandBottom - bandTop)}" fill="#e6f1ea"/>`}
${y.ticks(5).map((tick) => markup`${rule(tick, markup`stroke="#d8dce3"`)}<text x="${LEFT - 6}" y="${at(y(tick) + 4)}" text-anchor="end">${y.tickFormat(5)(tick)}</text>`)}
${xTicks.map(([tick, label]) => markup`<text x="${at(x(tick))}" y="${TOP + HEIGHT + 15}" text-anchor="middle">${label}</text>`)}
${bounds.map((bound) => rule(bound, markup`stroke="#17663a" stroke-dasharray="5 4"`))}
${lines.map(draw)}<text x="${LEFT + PLOT_WIDTH / 2}" y="${TOTAL_HEIGHT - 4}" text-anchor="middle">${xTitle}</text></svg></figure>`
}
