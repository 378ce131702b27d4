// A lot's section of the HTML report.
import {
  describeCounts,
  describeDistribution,
  figuresOf,
  HISTOGRAM,
  histogramOf,
  lotTitle,
  percent,
} from '../../../shared/lot-figures'
import type { Distribution, Lot } from '../../../shared/model/lot'
import { titled } from '../csv'
import { type Content, facts, markup, status, table } from '../export/html'

const px = (value: number): string => value.toFixed(1)

/** Failed readings are dark and the rest light, so that they differ in black and white too. */
function histogram(found: Distribution): Content {
  const { width, height, base } = HISTOGRAM
  const { bars, limits, ticks } = histogramOf(found)
  const rect = (bar: (typeof bars)[number], tall: number, fill: string): Content =>
    tall > 0 &&
    markup`<rect x="${px(bar.x)}" y="${px(bar.y)}" width="${px(bar.width)}" height="${px(tall)}" fill="${fill}"/>`
  return markup`<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="Histogram. ${bars.map(({ label }) => label).join('; ')}">
${bars.map((bar) => [rect(bar, bar.height, '#8fb0d6'), rect(bar, bar.failedHeight, '#b3261e')])}
${bars.map((bar) => markup`<text x="${px(bar.x + bar.width / 2)}" y="${px(bar.y - 3)}" text-anchor="middle">${bar.count}</text>`)}
<path d="M0 ${base}H${width}${ticks.map(({ x }) => `M${px(x)} ${base}v4`)}" stroke="#566072"/>
${ticks.map(({ x, label }) => markup`<text x="${px(x)}" y="${base + 16}" text-anchor="middle">${label}</text>`)}
${limits.map(
  ({ x, label, anchor }) =>
    markup`<path d="M${px(x)} 2V${base}" stroke="#1b2230" stroke-dasharray="4 3"/><text x="${px(x + (anchor === 'end' ? -4 : 4))}" y="11" text-anchor="${anchor}">${label}</text>`,
)}</svg>`
}

function figure(found: Distribution): Content {
  return markup`<figure><h4>${titled(found)}</h4><p class="quiet">${describeDistribution(found)}</p>${histogram(found)}
${facts([...figuresOf(found), ['Failed', found.failed]])}${found.notes.map((note) => markup`<p class="quiet">${note}</p>`)}</figure>`
}

export function lotSection(lot: Lot): Content {
  const { variants, causes, measurements, units } = lot
  const byVariant = variants.map((each) => [
    each.variant ?? 'None',
    each.units,
    describeCounts(each),
    percent(each.yield),
    percent(each.firstPassYield),
  ])
  const ranked = causes.map(({ cause, step, units: count, notPassed }) => [cause, step, count, notPassed])
  const remarkable = units
    .filter(({ firstPass }) => !firstPass)
    .map(({ serial, verdict, runs, cause, evidence }) => [serial, status(verdict), runs, cause, evidence.join(', ')])
  return markup`<h2>${lotTitle(lot)}${lot.simulated && ', in simulation'}</h2>
${facts([
  ['Units', `${lot.unitCount}: ${describeCounts(lot)}`],
  ['Yield', percent(lot.yield)],
  ['First-pass yield', percent(lot.firstPassYield)],
])}
${lot.notes.map((note) => markup`<p>${note}</p>`)}
${byVariant.length > 0 && table(['Variant', 'Units', 'Results', 'Yield', 'First-pass yield'], byVariant)}
<h3>Failures by cause</h3>${table(['Cause', 'Step', 'Units', 'Not passed since'], ranked)}
<h3>Units that did not pass at once</h3>${table(['Unit', 'Result', 'Runs', 'Cause', 'Last record'], remarkable.reverse())}
${
  measurements.length > 0 &&
  markup`<h3>Measurements</h3><p class="quiet lead">Each unit's ${lot.readings} reading. Cp and Cpk use the sample standard deviation of the whole lot, and assume a stable process with a normal spread. Failed readings are the dark bars.</p>
<div class="charts">${measurements.map(figure)}</div>`
}`
}
