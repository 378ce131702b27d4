import path from 'node:path'
import envPaths from 'env-paths'

export function stationHome(): string {
  return path.resolve(process.env.BENCHGATE_HOME || envPaths('benchgate', { suffix: '' }).data)
}
