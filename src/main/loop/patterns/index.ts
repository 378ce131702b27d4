import type { Pattern } from '../../../shared/model/loop'
import type { PatternMaker } from './pattern'
import { sequential } from './sequential'

export const MAKERS: Record<Pattern, PatternMaker> = { sequential }
