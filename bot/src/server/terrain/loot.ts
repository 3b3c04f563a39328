import { readRules } from '../../rules/data.ts'
import { registry } from '../data.ts'
import { randomInt } from '../random.ts'
import { TerrainError } from './error.ts'

interface Entry {
  /** `null` is a roll that gives nothing. */
  item: string | null
  weight: number
  min: number
  max: number
}

interface Pool {
  rolls: [number, number]
  entries: Entry[]
}

const TABLES = new Map(Object.entries(readRules<Record<string, Pool[]>>('chest_loot')))

export function isLootTable(name: string): boolean {
  return TABLES.has(name)
}

function drawEntry(entries: Entry[], random: () => number): Entry {
  let roll = random() * entries.reduce((sum, entry) => sum + entry.weight, 0)
  let index = 0
  while (roll >= entries[index].weight) roll -= entries[index++].weight
  return entries[index]
}

/** The stacks in a chest. An item may come more than once, and no stack is larger than the game allows. */
export function rollLoot(table: string, random: () => number): { item: string; count: number }[] {
  const pools = TABLES.get(table)
  if (!pools) throw new TerrainError(`chest_loot.json has no table named ${JSON.stringify(table)}`)
  const stacks = []
  for (const { rolls, entries } of pools) {
    for (let left = randomInt(random, ...rolls); left > 0; left--) {
      const { item, min, max } = drawEntry(entries, random)
      if (item === null) continue
      const { stackSize } = registry.itemsByName[item]
      for (let count = randomInt(random, min, max); count > 0; count -= stackSize) {
        stacks.push({ item, count: Math.min(count, stackSize) })
      }
    }
  }
  return stacks
}
