import type { Pattern } from '../../../shared/model/loop'
import { infinite } from './infinite'
import { continuous } from './continuous'
import { nanoclaw } from './nanoclaw'
import type { PatternMaker } from './pattern'
import { ralphinho } from './ralphinho'
import { sequential } from './sequential'

export const MAKERS: Record<Pattern, PatternMaker> = {
  continuous,
  nanoclaw: (loop) => nanoclaw(loop, MAKERS[loop.config.inner](loop)),
  infinite,
  milestone: (loop) => loop.host.milestonePattern(loop),
  ralphinho,
  sequential,
}
