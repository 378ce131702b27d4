export { type Agent, findAgent } from './find'
export { runTurn } from './turn'
