import { inWorker } from '../system/worker'
import * as checkpoint from './editing/checkpoint'
import * as handoff from './editing/handoff'
import * as inFlight from './editing/in-flight'
import * as phase from './editing/phase'
import * as record from './editing/record'
import * as request from './editing/request'
import * as requirement from './editing/requirement'
import * as result from './editing/result'
import * as streams from './editing/streams'

export type { HumanRequest } from './editing/request'
export type { InFlightUndo } from './editing/in-flight'
export type { Inline, Rich } from './editing/rich'

export const {
  addRuledOut,
  appendRecord,
  clearInFlight,
  closeHumanRequest,
  closeStreams,
  dropOutlineNote,
  hashReport,
  previewResult,
  markInputApplied,
  setAlarm,
  setCheckpoint,
  setHumanRequest,
  setInFlight,
  setPhase,
  setRequirement,
  withdrawResult,
  writeHandoff,
  writeResult,
} = inWorker({
  addRuledOut: checkpoint.addRuledOut,
  appendRecord: record.appendNumbered,
  clearInFlight: inFlight.clearInFlight,
  closeHumanRequest: request.closeHumanRequest,
  closeStreams: streams.closeStreams,
  dropOutlineNote: streams.dropOutlineNote,
  hashReport: result.hashReport,
  previewResult: result.previewResult,
  markInputApplied: record.markInputApplied,
  setAlarm: request.setAlarm,
  setCheckpoint: checkpoint.setCheckpoint,
  setHumanRequest: request.setHumanRequest,
  setInFlight: inFlight.setInFlight,
  setPhase: phase.setPhase,
  setRequirement: requirement.setRequirement,
  withdrawResult: result.withdrawResult,
  writeHandoff: handoff.writeHandoff,
  writeResult: result.writeResult,
})
