// What an agent is to do about an error. What an operator would do about it is often not the agent's to do.
import { describeFailure, type ErrorCode, toFailure } from '../../../shared/errors'
import type { ToolReply } from '../../../shared/model/agent'
import { Refusal, type RefusalKind } from '../../gate/approval'

interface Recovery {
  retry: string
  stop: string
}

const REVIEW = 'call `task_complete` and exit. The loop then waits for the operator.'
const ASK = 'call `request_approval`, say what for, and exit.'

const OF_REFUSAL: Record<RefusalKind, Recovery> = {
  none: {
    retry: 'Not before the first approval. Until then use `rehearse`, and `run_gated` with `rehearse: true`.',
    stop: `When no work is left that needs no hardware, ${REVIEW}`,
  },
  changed: {
    retry:
      'The approval holds again if you undo your change. If the change is needed, finish it, and try it with `rehearse`.',
    stop: `When the change is complete, ${REVIEW} They see it as a diff.`,
  },
  expired: { retry: 'Not under this approval, whose time is over.', stop: `If the bench is still needed, ${ASK}` },
  spent: { retry: 'Not under this approval, whose runs are used up.', stop: `If another run is needed, ${ASK}` },
  revoked: {
    retry: 'Do not call again: the operator withdrew the approval on purpose.',
    stop: 'Read the last H record for their reason, write in the notes where you were, and exit.',
  },
  'no agents': {
    retry: 'Do not call again: the operator has kept the bench for themselves. Rehearsals still work.',
    stop: 'Finish what needs no hardware, and exit. The loop asks the operator to run the validation.',
  },
  stopped: {
    retry: 'Do not call again: the operator stopped you at the bench.',
    stop: 'Stop now. Write in the notes what you were doing.',
  },
  unsafe: {
    retry:
      'Not until a person has made the bench safe. No approval can clear that. Meanwhile find the cause in the last run, and fix it.',
    stop: 'Say in your last message what must be switched off by hand, and exit. The loop waits for the operator.',
  },
  worktree: {
    retry: 'Not from this folder. Use simulators here.',
    stop: 'Finish your unit. The bench is used once the work is merged and approved.',
  },
  section: {
    retry: 'Call `run_procedure` again with only the `sections` that `status` shows as approved.',
    stop: `If the other sections are needed, ${ASK}`,
  },
  'too long': {
    retry: 'Run fewer `sections`, which end before the approval does.',
    stop: `If it all has to run at once, ${ASK}`,
  },
  device: {
    retry: 'Call again with only the devices that `status` shows as approved.',
    stop: `If that device is needed, ${ASK}`,
  },
  class: {
    retry: 'Use only operations of the approved classes. Do not give an operation another class to get it through.',
    stop: `If that class is needed, ${ASK}`,
  },
  limit: {
    retry: 'Call again with a value within the limit. Do not widen the limit in bench.yaml yourself.',
    stop: 'If the objective cannot be met within it, call `ask_human`, and say why.',
  },
  lease: {
    retry: 'Give the `run` action `gated: true`, so that the limits bind it.',
    stop: `If Benchgate cannot read what the command sends, as with a flasher, ${ASK}`,
  },
  gated: {
    retry: 'Use `device_operation`, or steps with `set` and `measure`, in place of your own command.',
    stop: `If your own code has to run on the bench, ${ASK}`,
  },
  identity: {
    retry: 'Do not call again: another unit answers, and gets nothing more.',
    stop: 'Stop now, and call `ask_human` to have the right unit connected.',
  },
  raw: {
    retry: 'Add the command to the profile as an operation with its class, and use that.',
    stop: 'If it cannot be written as an operation, call `ask_human`.',
  },
}

/** `done` says what became of the call. The error's own next step follows it. */
const OF_CODE: Record<ErrorCode, { done: string; stop: string }> = {
  input: { done: 'Nothing was done.', stop: 'If it is still wrong after two corrections, read `reference`.' },
  refused: {
    done: 'What was refused was not sent.',
    stop: 'Look for no other way to the device. If you cannot remove this cause, call `ask_human`.',
  },
  busy: { done: 'Nothing was done. Call again once, a little later.', stop: 'If it is still busy then, exit.' },
  device: {
    done: 'A write may or may not have arrived, so read the setting back before you repeat it.',
    stop: 'If the device fails a second time, call `ask_human` to have it and its cable looked at.',
  },
  reply: {
    done: 'A reading may be repeated once. Never repeat an actuation unchecked.',
    stop: 'If the reply is the same again, correct the profile to fit it. If there is none, call `ask_human`.',
  },
  ledger: { done: 'Do not call again.', stop: 'Stop now, and call `ask_human` to have `benchgate verify` run.' },
  stopped: { done: 'Do not call again: the work was ended on purpose.', stop: 'Stop now.' },
  internal: {
    done: 'Call `status` to see what was done, and then try once more.',
    stop: 'If it fails a second time, call `ask_human`.',
  },
}

export function errorReply(error: unknown): ToolReply {
  const failure = toFailure(error)
  const cause = describeFailure({ ...failure, next: '' })
  const { done, stop } = OF_CODE[failure.code]
  const own = error instanceof Refusal ? OF_REFUSAL[error.kind] : null
  const recovery = own ?? { retry: `${done} ${failure.next}`.trim(), stop }
  return {
    status: 'error',
    summary: cause,
    next_actions: own ? [own.retry, own.stop] : [failure.next].filter(Boolean),
    artifacts: [],
    error: { code: failure.code, cause, ...recovery },
  }
}
