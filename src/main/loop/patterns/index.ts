import type { Pattern } from '../../../shared/model/loop'
import { infinite } from './infinite'
import { milestone } from '../milestones/pattern'
import type { PatternMaker } from './pattern'
import { ralphinho } from './ralphinho'
import { sequential } from './sequential'

export const MAKERS: Record<Pattern, PatternMaker> = { infinite, milestone, ralphinho, sequential }
