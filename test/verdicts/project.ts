import { approvedBench, type Contents, device } from '../bench/workspace'
import { supplyOnLan } from '../support/lan'

/** An approved bench whose rail reads as `board.volts` while the supply is on. */
export async function tested(contents: Partial<Contents> = {}, terms = {}) {
  const psu = await supplyOnLan()
  const board = { volts: 5 }
  psu.quirk = (line) => (line === 'MEAS:VOLT?' && psu.output.on ? String(board.volts) : undefined)
  const owner = await approvedBench({ devices: { psu: device(psu) }, ...contents }, terms)
  const project = async () => (await owner.state()).project
  const shown = async (reason?: string) => {
    const { gate, project: now } = await owner.state()
    const setAside = reason ? now.signOff.findings.map(({ id }) => ({ finding: id, reason })) : []
    return { candidate: gate.candidate, operator: 'Operator', setAside }
  }
  return {
    ...owner,
    psu,
    board,
    project,
    edit: (file, from, to) => owner.write({ [file]: owner.read(file).replace(from, to) }),
    preview: async (reason?: string) => owner.call('project.previewSignOff', await shown(reason)),
    signOff: async (reason?: string, accept = []) =>
      owner.call('project.signOff', { ...(await shown(reason)), accept }),
    exported: async (format: string) => owner.read((await owner.call('evidence.export', { format })).path),
    /** An attended run, with an answer for each prompt. */
    async walk(answers: object[], options = {}) {
      await owner.start({ attended: true, ...options })
      for (const answer of answers) await owner.answer(answer)
      return owner.ended()
    },
  }
}
