/** Who has the bench. `H` is whoever works on it: a run, a lease, or an operator or agent by hand. */
export type State<H> =
  | { phase: 'free' }
  | { phase: 'held'; holder: H }
  /** The lists of so many endings are running. With no holder, they were asked for on a bench that was free. */
  | { phase: 'ending'; holder: H | null; endings: number }
  /** The bench is back, and its last holder is writing the record. */
  | { phase: 'recording'; holder: H }

export type Input<H> =
  | { type: 'begin'; holder: H }
  /** An ending begins: a normal one, Stop, a trip, a lost link. It is taken in every phase. */
  | { type: 'end' }
  /** The lists of one ending have run. */
  | { type: 'secured' }
  /** The holder has written its record, or gives way with nothing armed. */
  | { type: 'release'; holder: H }

export const holderOf = <H>(state: State<H>): H | null => (state.phase === 'free' ? null : state.holder)

/** An input that does not apply gives the same state. */
export function transition<H>(state: State<H>, input: Input<H>): State<H> {
  switch (input.type) {
    case 'begin':
      return state.phase === 'free' ? { phase: 'held', holder: input.holder } : state
    case 'end':
      return { phase: 'ending', holder: holderOf(state), endings: state.phase === 'ending' ? state.endings + 1 : 1 }
    case 'secured':
      if (state.phase !== 'ending') return state
      if (state.endings > 1) return { ...state, endings: state.endings - 1 }
      return state.holder ? { phase: 'recording', holder: state.holder } : { phase: 'free' }
    case 'release':
      if (holderOf(state) !== input.holder) return state
      return state.phase === 'ending' ? { ...state, holder: null } : { phase: 'free' }
  }
}
