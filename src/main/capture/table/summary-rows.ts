const LABELS = [
  '(grand |sub)?totals?|sum|average|avg|mean|median|min(imum)?|max(imum)?|std\\.? ?dev|standard deviation',
  '(zwischen|gesamt)?summe|gesamt|mittel(wert)?|durchschnitt|standardabweichung',
  'somme|moyenne|écart[- ]type|suma|promedio|media|totale|somma|soma|média|totaal|gemiddelde?|summa|razem|średnia',
  'итого|всего|сумма|среднее|合計|合计|总计|平均[値值]?|합계|평균',
]
const SUMMARY = new RegExp(`^(${LABELS.join('|')})\\.?\\s?:?$`, 'i')

/** Whether a row begins with a spreadsheet's word for a total or a statistic. */
export const isSummary = (cells: string[]): boolean => SUMMARY.test(cells.find(Boolean) ?? '')
