import { fakeLabgrid } from '../support/labgrid/fake'
import { testCommands } from './commands'

testCommands(fakeLabgrid)
