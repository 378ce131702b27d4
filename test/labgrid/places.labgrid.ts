import { realLabgrid } from '../support/labgrid/real'
import { testCommands } from './commands'
import { testPlaces } from './places'

testPlaces(realLabgrid)
testCommands(realLabgrid)
