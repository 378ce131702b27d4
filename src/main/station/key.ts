import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto'
import { readText, sha256, writeAtomic } from '../system/files'
import { withLock } from '../system/lock'

/** The half of a station's Ed25519 key that anyone may hold. */
export class PublicKey {
  readonly fingerprint: string
  private readonly key: KeyObject

  /** `encoded` is its SPKI form in base64. */
  constructor(readonly encoded: string) {
    const der = Buffer.from(encoded, 'base64')
    this.key = createPublicKey({ key: der, format: 'der', type: 'spki' })
    this.fingerprint = sha256(der).slice(0, 32)
  }

  signed(text: string, signature: string): boolean {
    const bytes = Buffer.from(signature, 'base64')
    return bytes.toString('base64') === signature && verify(null, Buffer.from(text), this.key, bytes)
  }
}

export class SigningKey {
  readonly public: PublicKey

  private constructor(private readonly key: KeyObject) {
    this.public = new PublicKey(createPublicKey(key).export({ format: 'der', type: 'spki' }).toString('base64'))
  }

  /** Makes the key on first use. */
  static async open(file: string): Promise<SigningKey> {
    const create = async (): Promise<string> => {
      const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).toString()
      await writeAtomic(file, pem, 0o600)
      return pem
    }
    const pem = (await readText(file)) ?? (await withLock(file, async () => (await readText(file)) ?? create()))
    return new SigningKey(createPrivateKey(pem))
  }

  sign(text: string): string {
    return sign(null, Buffer.from(text), this.key).toString('base64')
  }
}
