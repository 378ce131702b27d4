import { stat } from 'node:fs/promises'
import path from 'node:path'
import { MAX_PHOTO_BYTES } from '../../../shared/api'
import type { Attempt } from '../../../shared/model/run'
import { isScreenshot } from '../../../shared/photo'
import { resolveInside } from '../../system/paths'
import { readBytes } from '../../system/files'
import type { Dossier } from './dossier'

const PHOTO = /\/photo-\d+\.(png|jpg|webp)$/
const MAX_SCREENSHOTS = 20
/** In base64 this is half of the longest string that Node and a browser can hold. */
const MAX_BYTES_IN_FILE = 192 * 2 ** 20

export const picturesOf = ({ artifacts }: Attempt): string[] => [
  ...artifacts.filter((file) => PHOTO.test(file)),
  ...artifacts.filter(isScreenshot).slice(0, MAX_SCREENSHOTS),
]

/** Reads the pictures that go into one file. */
export class Pictures {
  private room = MAX_BYTES_IN_FILE

  constructor(private readonly dossier: Dossier) {}

  /** Gives the picture, or why it is left out. */
  async read(relative: string): Promise<{ type: string; bytes: Buffer } | string> {
    if (this.dossier.altered.has(relative)) return 'it is not as it was signed'
    const file = await resolveInside(this.dossier.project.root, relative)
    if (!file) return 'it was removed'
    const { size } = await stat(file)
    if (size > Math.min(MAX_PHOTO_BYTES, this.room)) return 'there is no room for it in this file'
    this.room -= size
    return { type: `image/${path.extname(relative).slice(1).replace('jpg', 'jpeg')}`, bytes: await readBytes(file) }
  }
}
