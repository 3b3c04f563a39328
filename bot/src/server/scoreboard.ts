export interface Objective {
  /** In its short form: `deathCount`, `killed:zombie`, `custom:damage_dealt`. */
  criterion: string
  scores: Map<string, number>
}

/** The objectives that the console has added, by name. */
export class Scoreboard {
  readonly objectives = new Map<string, Objective>()

  /** Adds to the holder's score in every objective that counts `criterion`. */
  award(holder: string, criterion: string, amount = 1): void {
    for (const objective of this.objectives.values()) {
      if (objective.criterion !== criterion) continue
      objective.scores.set(holder, (objective.scores.get(holder) ?? 0) + amount)
    }
  }
}
