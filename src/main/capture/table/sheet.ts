import type { TableOptions } from '../../../shared/model/table'
import type { Bytes } from './bytes'
import type { Head } from './head'
import type { Layout } from './layout'
import type { Lessons } from './questions'

/** A file on its way to being read. */
export interface Sheet {
  bytes: Bytes
  head: Head
  layout: Layout
  options: TableOptions
  lessons: Lessons
  /**
   * For a file that is only charted, and so has nobody to ask: where a usual answer exists, it is taken and noted.
   * An import that was signed before a question was asked opens this way.
   */
  assumes: boolean
  signal?: AbortSignal
}
