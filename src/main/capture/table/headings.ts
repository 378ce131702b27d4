// What a column's heading says that it holds.
export const TIME_NAME =
  /^(t|(host|elapsed|unix|epoch)?[ _]?(time|timestamp|date|datetime|zeit|temps)|elapsed|epoch|seconds|millis)([ _](utc|m?s|us|sec))?$/i
export const NAME = /^(name|channel|sensor|signal|parameter|quantity|measurement)$/i
export const VALUE = /^(value|reading|(mess)?wert|valeur|valor)$/i
export const UNIT = /(^|[ _])(units?|uom|einheit|unité|unidad)( ?\d+)?$/i
/** What a test log calls its value. */
export const MEASURED = /^(meas(ured|urement)?([ _]?value)?|actual|result|ist(wert)?)$/i
export const LIMIT =
  /^((low(er)?|high|upper|lo|hi|min(imum)?|max(imum)?|limit|lim|spec)[ ._-]?){1,3}$|^([lu]s?l|nominal|target|expected)$/i
/** It may be in the unit of the value beside it, or in one of its own. */
export const SETTING =
  /^(range|(mess)?bereich|resolution|tol(erance)?|uncertainty|accuracy|set ?point|offset|deviation)$/i
/** It numbers the rows, or the things tested. */
export const COUNTER =
  /^(#|n|no\.?|nr\.?|index|row|count|sample|scan|step|cycle|run|id|s\/?n|serial([ _]?(no\.?|number))?)$/i
