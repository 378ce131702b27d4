import type { Pattern } from '../../../shared/model/loop'
import { infinite } from './infinite'
import { milestone } from '../../milestones/pattern'
import { continuous } from './continuous'
import { nanoclaw } from './nanoclaw'
import type { PatternMaker } from './pattern'
import { ralphinho } from './ralphinho'
import { sequential } from './sequential'

export const MAKERS: Record<Pattern, PatternMaker> = {
  continuous,
  nanoclaw: (session) => nanoclaw(session, MAKERS[session.config.inner](session)),
  infinite,
  milestone,
  ralphinho,
  sequential,
}
