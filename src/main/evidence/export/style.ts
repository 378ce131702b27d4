/** It names no paper size, so that the printer's own holds. Nothing is wider than A4 less its margins. */
export const STYLE = `
body { font: 14px/1.45 system-ui, sans-serif; color: #1b2230; background: #fff; max-width: 60rem; margin: 2rem auto; padding: 0 1.5rem; overflow-wrap: break-word; }
h1 { font-size: 1.9em; margin: 0 0 .4em; }
h2 { font-size: 1.35em; margin: 1.6em 0 .5em; padding-bottom: .2em; border-bottom: 2px solid #1b2230; }
h3 { font-size: 1.2em; margin: 1.6em 0 .4em; }
h4 { font-size: 1.05em; margin: 0; }
p { margin: .4em 0; }
table { border-collapse: collapse; width: 100%; margin: .5em 0; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25em .9em .25em 0; border-bottom: 1px solid #d8dce3; }
td { overflow-wrap: anywhere; min-width: 5.5em; }
th, dt, .quiet, figcaption { color: #566072; font-weight: 500; }
.readings { table-layout: fixed; }
.readings th:nth-child(2) { width: 32%; } .readings th:last-child { width: 17%; }
.figures { font-size: .92em; } .figures td { overflow-wrap: break-word; min-width: 0; }
.requirements th:nth-child(2) { width: 36%; }
.hashes td { padding-block: .1em; min-width: 0; } .hashes code { font-size: .78em; }
.hashes td:first-child, .hashes td:last-child code { white-space: nowrap; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .15em 1.4em; margin: .5em 0; }
dd { margin: 0; }
code, pre { font: .88em ui-monospace, Consolas, monospace; overflow-wrap: anywhere; white-space: pre-wrap; }
pre code { font-size: 1em; }
.step { border-left: 3px solid #d8dce3; padding-left: 1em; margin: 1em 0; }
.step p { margin: .2em 0; }
.hazard, .status { font-weight: 700; }
.status, .whole { white-space: nowrap; }
.good { color: #17663a; } .bad { color: #b3261e; } .doubt { color: #8a5a00; }
.alert { border: 2px solid #b3261e; padding: .5em 1em; margin: 1em 0; }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: .6em 1.4em; }
figure { margin: .4em 0; min-width: 0; } svg, img { max-width: 100%; height: auto; }
img { max-height: 24em; }
svg text { font-size: 12px; fill: #566072; }
h2, h3, h4, thead, .lead { break-after: avoid; }
tr, figure, dl, .lead, .alert { break-inside: avoid; }
@page { margin: 15mm 15mm 18mm; }
@media print { body { margin: 0; padding: 0; max-width: none; font-size: 9pt; } }
@media screen and (max-width: 50rem) { .hashes td:last-child code { white-space: normal; } }
`
