import type { Format } from '../layout'
import { LOGGERS } from './loggers'
import { METERS } from './meters'
import { SCOPES } from './scopes'

/** The first whose signature a file has is its reader. */
export const FORMATS: Format[] = [...SCOPES, ...METERS, ...LOGGERS]
