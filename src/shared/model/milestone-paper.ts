// Apart from the milestones' schemas, which are slow to make, since every reading of a workspace asks this.

/** The files that a milestone is made of. They are records, and no part of the project's code or procedures. */
export const isMilestonePaper = (path: string): boolean =>
  /^milestones\/[^/]+\/(CONTRACT|\d+-[a-z]+\.(assignment|report|gate|answer))\.md$/i.test(path)
