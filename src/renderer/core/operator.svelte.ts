import { app } from './state.svelte'

class Operator {
  /** Set while the name is being asked for. It takes null if the operator cancels. */
  asking = $state.raw<((name: string | null) => void) | null>(null)
  /** The serial number that brought the question up. A second scan of it must not become the name. */
  scanned: string | undefined

  ask(scanned?: string): Promise<string | null> {
    this.scanned = scanned
    return new Promise((resolve) => {
      this.asking = (name) => {
        this.asking = null
        resolve(name)
      }
    })
  }

  /** Does something in the operator's name, which is asked for only if it is not known. */
  async sign(work: (name: string) => Promise<unknown>, scanned?: string): Promise<void> {
    const name = app.desk?.operator || (await this.ask(scanned))
    if (name) await work(name)
  }
}

export const operator = new Operator()
