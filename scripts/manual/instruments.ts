// The tables of built-in profiles, from the profiles and their tests.
import { describeUsual } from '../../src/main/instruments/about'
import { type BuiltIn, readCatalogue } from '../../src/main/instruments/catalogue'
import { KIND_TITLES } from '../../src/shared/model/profiles'
import { DRIVERS } from '../../test/profiles/drivers'
import { inRoot } from '../programs.js'
import { table } from './markdown'

function instruments({ name, profile: { about } }: BuiltIn): string[] {
  const models = about?.maker ? `${about.maker} ${about.models.join(', ')}` : "Any maker's"
  return [
    `\`${name}\``,
    models,
    (about ? describeUsual(about) : []).map((each) => `\`${each}\``).join(', '),
    about?.notes ?? '',
  ]
}

function checks({ name, profile: { about } }: BuiltIn): string[] {
  const drivers = DRIVERS.filter(({ profile }) => profile === name).map(({ pymeasure, sigrok }) =>
    pymeasure ? `PyMeasure's \`${pymeasure.name.split('.').at(-1)}\`` : `sigrok's \`${sigrok?.name}\``,
  )
  return [`\`${name}\``, [...new Set(drivers)].join(', ') || 'None', about?.sources ?? '']
}

const builtIns = async (): Promise<BuiltIn[]> =>
  (await readCatalogue(inRoot('resources'))).filter(({ kind }) => kind !== 'other')

export async function instrumentTables(): Promise<string[]> {
  const catalogue = await builtIns()
  return Object.entries(KIND_TITLES).flatMap(([kind, title]) => {
    const rows = catalogue.filter((each) => each.kind === kind).map(instruments)
    return rows.length ? [`## ${title}`, table(['Profile', 'Models', 'Usual connections', 'Notes'], rows)] : []
  })
}

export async function profileChecks(): Promise<string[]> {
  const catalogue = await builtIns()
  const driven = new Set(DRIVERS.map(({ profile }) => profile)).size
  return [
    `Each of the ${catalogue.length} is tested against its simulator, which shares its mistakes. For ${driven}, a test also runs ` +
      "someone else's driver through the gate, and asserts what the simulator received. That shows that the driver and the " +
      'profile agree, not that a real unit answers so. The sources are mostly second-hand, and some commands are from a ' +
      "model's memory of the manual.",
    table(['Profile', 'Driver run through the gate', 'Sources'], catalogue.map(checks)),
  ]
}
