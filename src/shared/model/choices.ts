// The words that the command line offers. They stand apart from the schemas that use them, which are slow to make.

export const REFERENCE_TOPICS = ['bench', 'connections', 'profile', 'steps', 'gated', 'python'] as const

/** What an export writes when no format is named. */
export const USUAL_FORMATS = ['html', 'csv', 'junit'] as const
export const EXPORT_FORMATS = [...USUAL_FORMATS, 'openhtf', 'units'] as const

export const AGENTS = ['claude', 'codex', 'gemini'] as const
export const PATTERNS = ['sequential', 'continuous', 'nanoclaw', 'infinite', 'ralphinho', 'milestone'] as const

/** In the order in which they work. */
export const ROLES = ['researcher', 'prd', 'context', 'architect', 'implementer', 'reviewer', 'evaluator'] as const

export const PROMPT_NAMES = ['setup', 'loop'] as const

export const DECIMALS = ['point', 'comma'] as const
export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const
export const CLOCKS = ['hh:mm', 'mm:ss', 'hhmmss', 'number'] as const
export const TOTALS = ['skip', 'keep'] as const
export const MARKERS = ['skip', 'keep'] as const
export const ROLLOVERS = ['12h', 'next', 'none'] as const
export const REMARKS = ['skip'] as const
export const ENCODINGS = ['utf-8', 'windows-1252', 'utf-16le'] as const
