// `npm run manual`: writes the generated pages of the manual, and the schemas for editors.
import { writeFileSync } from 'node:fs'
import { inRoot } from '../programs.js'
import { generatedFiles } from './generated'

for (const [file, text] of Object.entries(await generatedFiles())) writeFileSync(inRoot(file), text)
