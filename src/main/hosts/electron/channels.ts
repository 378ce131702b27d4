/** Between the page and the main process. */
export const CALL_CHANNEL = 'benchgate:call'
export const UPDATE_CHANNEL = 'benchgate:update'

/** Between the main process and the command that launched it. */
export const STARTED_MESSAGE = 'benchgate:started'
export const END_MESSAGE = 'benchgate:end'

/** Windows sends SIGHUP when the console window closes, and SIGBREAK for Ctrl+Break. */
export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const
