/** Between the page and the main process. */
export const CALL_CHANNEL = 'benchgate:call'
export const UPDATE_CHANNEL = 'benchgate:update'

/** Between the main process and the command that launched it. */
export const STARTED_MESSAGE = 'benchgate:started'
export const END_MESSAGE = 'benchgate:end'

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
