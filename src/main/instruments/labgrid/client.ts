import type { Dial } from './coordinator'

/** `address` is host:port. The gRPC library is loaded here, so that a bench without labgrid does not pay for it. */
export const dialCoordinator: Dial = async (address, user, events, signal) => {
  const { openCoordinator } = await import('./calls')
  return openCoordinator(address, user, events, signal)
}
