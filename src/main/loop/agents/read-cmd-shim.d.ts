declare module 'read-cmd-shim' {
  /** The path of the shim's target, from the shim's folder. */
  export default function readCmdShim(file: string): Promise<string>
}
