const LABELS = [
  '(grand |sub)?totals?|sum|average|avg|mean|median|standard deviation',
  '(zwischen|gesamt)?summe|gesamt|mittel(wert)?|durchschnitt|standardabweichung',
  'somme|moyenne|écart[- ]type|suma|promedio|media|totale|somma|soma|média|totaal|gemiddelde?|summa|razem|średnia',
  'итого|всего|сумма|среднее|合計|合计|总计|平均[値值]?|합계|평균',
]
const STATISTICS = String.raw`(std|st)\.? ?dev(iation)?(\.[sp])?|[cp]pk|variance|[+±-]? ?\d ?(sigma|σ)`
const SIDE = String.raw`(upper|lower|high|low|hi|lo|min|max)\.?`
const LIMITS = `[ul][sc]l|${SIDE}[ _-]?((spec|control)[ _])?limit|limit[ _]${SIDE}|(ober|unter)grenze`
const BOUND = /^(min|max)(imum)?\.?\s?:?$/i
const SUMMARY = new RegExp(String.raw`^(${[...LABELS, STATISTICS, LIMITS].join('|')})\.?\s?:?$`, 'i')
const HINTS = [
  ...LABELS,
  STATISTICS,
  LIMITS,
  '(min|max)(imum)?|limits?|limite|grenz(e|wert)|spec(ification)?s?|toleran(ce|z)|threshold|target|soll(wert)?',
  'nominal|expected|sigma|deviation|yield|margin',
]
const HINT = new RegExp(
  String.raw`(?<!\p{L})(${HINTS.join('|')})(?!\p{L})|^(range|count|spread|std|sd|cp|tol|[ul]l)\.?:?$`,
  'iu',
)

/** A spreadsheet's word for a total, a statistic or a limit, which no reading has for its label. */
export const isSummaryLabel = (label: string): boolean => SUMMARY.test(label)

/** A label such as "Target" or "Max load", which a reading may have too. */
export const hintsAtSummary = (label: string): boolean => HINT.test(label)

/** Whether a row begins with Min or Max. */
export const isBound = (cells: string[]): boolean => BOUND.test(cells.find(Boolean) ?? '')

export const isSummary = (cells: string[]): boolean => isSummaryLabel(cells.find(Boolean) ?? '') || isBound(cells)
