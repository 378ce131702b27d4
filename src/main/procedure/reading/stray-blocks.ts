import type { Procedures } from '../../../shared/model/procedure'
import type { Problem } from '../../../shared/model/workspace'
import { type Block, type Doc, flatten, textOf } from '../../workspace/markdown/document'
import { problem } from '../../workspace/markdown/load'
import { isBench } from './passages'

const ACTION = /^\s*- +\{? *(set|do|measure|sweep|ask|calc|listen|capture): /m

function isNearMiss(doc: Doc, block: Block): boolean {
  if (block.type === 'fence') {
    const misnamed =
      /\bbench(gate)?\b|^(bnech|benhc|becnh|bech|benh|bnch)$/i.test(block.info) && !/bench\.ya?ml/.test(block.info)
    return misnamed || (/^(ya?ml)?$/i.test(block.info) && ACTION.test(block.content))
  }
  const unfenced = block.type === 'code' || block.type === 'paragraph' || block.type === 'table'
  return unfenced && /(```|~~~|''') ?bench\b(?! ?`)/i.test(textOf(doc, block))
}

/** The `bench` blocks that no procedure runs, and the fences that were probably meant as one. */
export function strayBlocks(doc: Doc, procedures: Procedures, severity: Problem['severity']): Problem[] {
  const blocks = Object.values(procedures).flatMap((procedure) => procedure?.steps.flatMap((step) => step.blocks) ?? [])
  const used = new Set(blocks.flatMap(({ source }) => (source.file === doc.file ? source.line - 2 : [])))
  return flatten(doc.blocks).flatMap((block) => {
    if (isBench(block) && !used.has(block.start)) {
      const message =
        'This bench block is in no procedure, so it never runs. Put it under a Validation, Shutdown or Rollback heading in the report, or choose its section.'
      return [problem(severity, 'stray-block', doc, block.start, message)]
    }
    if (isBench(block) || !isNearMiss(doc, block)) return []
    const message =
      'This looks like a bench block, but is not read as one. Open it with ```bench on a line of its own, indented like the text of its step.'
    return [problem(severity, 'misnamed-block', doc, block.start, message)]
  })
}
