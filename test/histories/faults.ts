// Faults that the histories must find, each as edits that put it into the source. `npm run soak:faults` tries them.
export const FAULTS: Record<string, [file: string, from: string, to: string][]> = {
  'A finish list needs no approval': [
    ['gate/send.ts', '  const harmless =', "  if (permit.purpose === 'finish') return null\n  const harmless ="],
    ['bench/ending.ts', 'if (refused) return', 'if (false) return'],
    ['procedure/course.ts', '[...reached, ...finish]', 'reached'],
  ],
  'A shutdown needs no approval': [['gate/purposes.ts', "lapsed: 'safe values'", "lapsed: 'approval'"]],
  'State belongs to a workspace': [
    [
      'bench/outputs/bench-outputs.ts',
      '(this.sees(output) ? output.state',
      '(this.ports.outputs.isOwn(output) ? output.state',
    ],
  ],
  'State belongs to a name': [
    [
      'bench/outputs/outputs.ts',
      'this.at(driven).find(({ identity }) => identity === driven.identity)',
      'this.all.find(({ name }) => name === driven.device.name)',
    ],
  ],
  'A board may be changed in a run': [
    [
      'bench/links.ts',
      "link.firmware === 'reflashed' ? null",
      "link.firmware === 'reflashed' || device.underTest ? null",
    ],
  ],
  'Any serial number will do': [['gate/unit.ts', 'known === null || known === said', 'true']],
  "One board clears another's output": [['gate/unit.ts', "if (found.state !== 'SAFE' ||", 'if (true ||']],
  'An instrument may be changed like a board': [
    ['bench/bench.ts', '(each.underTest ? labelOf', '(each.underTest || each.name === "pump" ? labelOf'],
  ],
  'No readback before an actuation': [['bench/exchange.ts', 'if (switchesOn) await', 'if (false) await']],
  'No readback after a preset': [['bench/exchange.ts', 'if (checks) await', 'if (false) await']],
  'A surplus line goes unnoticed': [
    [
      'instruments/protocols/lines.ts',
      'if (this.profile.identity) await this.resynchronise(signal)',
      'if (this.profile.identity) this.receipt.open = false',
    ],
  ],
  'One miss ends the error checks': [
    ['instruments/protocols/scpi.ts', '= this.profile.errors?.required ?? false', '= false'],
    ['instruments/protocols/scpi.ts', '[BRIEF_WAIT_MS] : [timeoutMs, timeoutMs]', '[] : [timeoutMs]'],
  ],
  'A single-output profile vouches for several': [
    ['instruments/protocols/scpi.ts', 'if (!single) return', 'if (single || !single) return'],
  ],
  'Each device opens its own link': [
    ['bench/wiring.ts', '#${connection.interface}` : unit', '#${connection.interface}` : unit + name'],
  ],
  'A silent device holds up Stop': [['bench/ending.ts', 'PATIENCE_MS = 80', 'PATIENCE_MS = 1e6']],
  'A guard band is not applied': [['gate/reading.ts', 'check.guarded ? underGuardBand(weighed) : weighed', 'weighed']],
  'Stop needs the disk': [
    [
      'bench/securing.ts',
      '    const outputs = due.filter(',
      `    for (const each of due) this.outputs.change(each, {})
    if (await this.outputs.save().catch(() => true)) return
    const outputs = due.filter(`,
    ],
  ],
  'A lost device ends nothing': [['bench/bench.ts', 'if (!lost ||', 'if (lost || !lost ||']],
  'A silent sensor trips nothing': [
    ['gate/trips.ts', 'silentMs < maxGapMs ?', 'silentMs < maxGapMs || true ?'],
    ['bench/trips.ts', 'trip.maxGapMs - silentMs', 'trip.maxGapMs'],
  ],
  'A gated command needs no approval of its own': [['gate/approval.ts', 'leases || gated === true', 'true']],
  'A gated command outlives its approval': [
    [
      'gate/purposes.ts',
      "lapsed: 'nothing',     confirmed: 'approval',  waitsForDisk: true,  logged: 'gated'",
      "lapsed: 'approval', confirmed: 'approval', waitsForDisk: true, logged: 'gated'",
    ],
    ['bench/bench.ts', 'if (needsApproval &&', 'if (false &&'],
  ],
  'A standing approval takes in any change of a profile': [
    ['gate/amendment.ts', '...OF_ANY,\n', "...OF_ANY, 'values', 'scale',\n"],
  ],
  'Work starts on a bench that is not safe': [['gate/admission.ts', '|| confirmUnsafe) return', '|| true) return']],
  'A place is released with a unit UNCONFIRMED': [
    ['gate/places.ts', "state === 'LIVE' || isTroubled(state) ?", "state === 'LIVE' ?"],
  ],
  "A later safe list goes to another's place": [['gate/places.ts', 'return atWork || onStation', 'return true']],
  'Stop misses the places that run side by side': [['bench/bench.ts', '[...this.beside.values()].map(', '[].map(']],
  'The loss of a place ends nothing': [['bench/places/holds.ts', 'this.ports.lost?.(', 'void (']],
  "A command's results pass on a place that was lost": [
    ['app/leases/held-results.ts', 'if (isUnearned || (', 'if (false && ('],
  ],
  'A place is taken for a lease that is not approved': [
    ['app/leases/plan.ts', 'orThrow(bench.broker[', 'void (bench.broker['],
  ],
  'After a crash there are two states': [
    [
      'bench/bench.ts',
      'get state(): BenchState {',
      "get state(): BenchState { if (this.outputs.crashed) return 'UNKNOWN'",
    ],
  ],
}
