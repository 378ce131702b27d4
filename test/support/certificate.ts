import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { scratch } from './scratch'

/** A server's key and certificate for names such as `DNS:localhost`. `file` has the authority that signed it. */
export function certify(names: string) {
  const cwd = scratch()
  const make = (name, ...more) => {
    const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name}`
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`]
    execFileSync('openssl', [...options.split(' '), ...files, ...more], { cwd, stdio: 'ignore' })
  }
  make('authority')
  const extensions = [`subjectAltName=${names}`, 'basicConstraints=CA:FALSE'].flatMap((each) => ['-addext', each])
  make('server', '-CA', 'authority.pem', '-CAkey', 'authority.key', ...extensions)
  const read = (name) => readFileSync(path.join(cwd, name))
  return { file: path.join(cwd, 'authority.pem'), key: read('server.key'), cert: read('server.pem') }
}
