import { config } from 'zod'

// The shared contract's schemas would otherwise probe for eval, which the content security policy reports.
config({ jitless: true })
