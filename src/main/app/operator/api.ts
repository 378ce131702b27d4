import type { Bridge, WorkspaceMethod } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Ending } from '../../../shared/model/run'
import { STOPPED } from '../../bench/turn'
import { listAll } from '../../instruments/discovery'
import { verify } from '../../evidence/verify'
import { toRow } from '../../ledger/rows'
import { approve, renew, revoke } from '../approval/approval'
import type { Caller, Core } from '../core/core'
import { dispatch, type Handlers } from '../core/dispatch'
import { downloadExport, exportEvidence } from '../evidence/export'
import { diffFile, readWorkspaceFile } from '../evidence/files'
import { IMPORT_HANDLERS } from '../evidence/import'
import { findAltered } from '../evidence/altered'
import { RECORD_HANDLERS } from '../evidence/records'
import { HISTORY_HANDLERS } from '../history/api'
import { INQUIRY_HANDLERS } from '../inquiry/api'
import { LOOP_HANDLERS } from '../loop/api'
import { MILESTONE_HANDLERS } from '../loop/milestone-api'
import { LOT_HANDLERS } from '../lots/api'
import { PLACE_HANDLERS } from '../places/api'
import { MONITOR_HANDLERS } from '../live/monitor-api'
import { LIVE_HANDLERS } from '../live/panel-api'
import { readTraffic } from '../leases/kept-traffic'
import { openLease, releaseLease, typeAtLease } from '../leases/leases'
import { requireSound } from '../../procedure/course'
import { rateLimit } from '../core/rate'
import { reconcile } from '../runs/recovery'
import { preview } from '../approval/preview'
import { READING_HANDLERS } from '../approval/reading'
import { review } from '../approval/review'
import { answerPrompt, findRun, pauseRun, planResume, startRun } from '../runs/runs'
import { carryForward, linkStep } from '../approval/requirements'
import { previewSignOff, signOff } from '../approval/sign-off'
import { EVIDENCE_HANDLERS } from '../evidence/pages'
import { benchView } from '../status/views'
import { stateOf } from './reading'

const MAX_CALLS_A_SECOND = 2000
const ALWAYS_HEARD = [
  'bench.stop',
  'places.stop',
  'bench.leave',
  'gate.revoke',
  'loop.stop',
  'panel.release',
  'lease.release',
]

export const LEAVING = {
  closed: { cause: 'closed', detail: 'The window or the terminal that began it was closed.' },
  signal: { cause: 'signal', detail: 'Benchgate was told to end.' },
  error: { cause: 'error', detail: 'Benchgate met an error that it could not handle.' },
} as const satisfies Record<string, Ending>

const HANDLERS: Handlers<WorkspaceMethod, { core: Core; caller: Caller }> = {
  'workspace.state': ({ core }) => core.current().then(() => stateOf(core)),
  'workspace.ping': () => null,
  'workspace.rows': ({ core }, params) => core.series.rows(params),
  'workspace.file': ({ core }, { path }) => readWorkspaceFile(core.site.root, path),
  ...READING_HANDLERS,
  ...RECORD_HANDLERS,
  ...HISTORY_HANDLERS,
  ...LIVE_HANDLERS,
  ...INQUIRY_HANDLERS,
  ...MONITOR_HANDLERS,
  ...LOOP_HANDLERS,
  ...MILESTONE_HANDLERS,
  ...LOT_HANDLERS,
  ...PLACE_HANDLERS,
  'devices.list': () => listAll(),
  'simulator.fault': ({ core }, { fault, active }) => {
    core.simulators.setFault(fault, active)
    core.publisher.changed('bench')
    return null
  },

  'gate.review': ({ core }) => review(core),
  'gate.preview': ({ core }, params) => preview(core, params),
  'gate.diff': ({ core }, { path }) => {
    const previous = core.ledger.state.newest?.approval.candidate ?? null
    return diffFile(core.site, previous, requireSound(core.project).candidate, path)
  },
  'gate.approve': ({ core }, params) => approve(core, params),
  'gate.renew': ({ core }, params) => renew(core, params),
  'gate.revoke': ({ core }, params) => revoke(core, params),
  'ledger.rows': async ({ core: { ledger } }, { before = Infinity, limit }) => {
    const end = Math.max(0, Math.min(before - 1, ledger.entries.length))
    return (await ledger.entries.slice(Math.max(0, end - limit), end)).map(toRow).reverse()
  },
  'ledger.verify': async ({ core }) => {
    await core.ledger.publish().catch(() => {})
    return verify(core.station, core.site)
  },

  'run.start': ({ core, caller }, params) => startRun(core, params, caller),
  'run.planResume': ({ core }, params) => planResume(core, params),
  'run.answer': ({ core }, { prompt, answer }) => answerPrompt(core, prompt, answer),
  'run.pause': ({ core }, params) => pauseRun(core, params),
  'run.command': ({ core }, { prompt, ...chosen }) => answerPrompt(core, prompt, { kind: 'command', ...chosen }),
  'lease.open': ({ core, caller }, params) => openLease(core, params, caller),
  'lease.traffic': ({ core }, { path, skip }) => readTraffic(core.site.root, path, skip),
  'lease.input': ({ core }, params) => typeAtLease(core, params),
  'lease.release': ({ core }, params) => releaseLease(core, params),
  'series.view': ({ core }, params) => core.series.view(params),
  'series.csv': ({ core }, params) => core.series.writeCsv(params),
  'evidence.export': ({ core }, params) => exportEvidence(core, params),
  'evidence.download': ({ core }, params) => downloadExport(core.site, params),
  ...IMPORT_HANDLERS,
  'evidence.altered': ({ core }, params) => findAltered(core, params),
  ...EVIDENCE_HANDLERS,
  'run.read': ({ core }, params) => findRun(core, params),
  'bench.stop': async ({ core }) => {
    await core.stop(STOPPED)
    return benchView(core)
  },
  'bench.leave': async ({ core, caller }, { cause }) => {
    await core.leave(caller, LEAVING[cause])
    return benchView(core)
  },
  'bench.confirm': async ({ core }, { operator, devices }) => {
    await core.bench.confirm(operator, core.project.setup?.devices ?? [], devices)
    core.publisher.changed('project')
    return benchView(core)
  },
  'bench.reconcile': ({ core }, params) => reconcile(core, params),

  'requirement.link': ({ core }, params) => linkStep(core, params),
  'requirement.carry': ({ core }, params) => carryForward(core, params),
  'project.previewSignOff': ({ core }, params) => previewSignOff(core, params),
  'project.signOff': ({ core }, params) => signOff(core, params),
}

/** All that an operator may do with a workspace, for one caller. */
export function operatorBridge(core: Core): Bridge {
  const caller: Caller = Symbol('caller')
  const count = rateLimit(MAX_CALLS_A_SECOND)
  return {
    invoke: async (method, params) => {
      const excess = ALWAYS_HEARD.includes(method) ? null : count()
      if (excess) return { ok: false, error: toFailure(excess) }
      const reply = await dispatch(HANDLERS, { core, caller }, method, params)
      // What a call changed is known to the caller by the time that it is answered.
      core.publisher.flush()
      return reply
    },
    subscribe: (listener) => core.publisher.subscribe(listener),
  }
}
