import { readRules } from '../../rules/data.ts'
import { registry } from '../data.ts'
import { blockState } from './blocks.ts'

interface SurfaceRule {
  /** The mean y of the ground, and how far hills rise above it. */
  height: number
  relief: number
  /** The top block, and the three blocks under it. */
  soil: [string, string]
  treesPerChunk: number
  /** Blocks that stand on the ground, and how many to a chunk. */
  plants: Record<string, number>
  landmark?: 'ice_spike' | 'huge_mushroom'
}

interface CaveRule {
  /** The highest y of the biome. */
  top: number
  /** The y of the cavern that lies under the spawn when the biome is forced. */
  cavernY: number
  /** What covers cave floors. */
  lining: string[]
}

interface BiomeRule {
  ids: string[]
  /** The first is the commonest. */
  trees: string[]
  animals: string[]
  surface?: SurfaceRule
  cave?: CaveRule
}

export interface SurfaceBiome extends SurfaceRule, Pick<BiomeRule, 'trees' | 'animals'> {
  name: string
  id: number
  topState: number
  soilState: number
}

export interface CaveBiome extends CaveRule {
  name: string
  id: number
  liningStates: number[]
}

export const SURFACE_BIOMES = new Map<string, SurfaceBiome>()
export const CAVE_BIOMES = new Map<string, CaveBiome>()

for (const [name, rule] of Object.entries(readRules<Record<string, BiomeRule>>('biomes'))) {
  const { ids, trees, animals, surface, cave } = rule
  const { id } = registry.biomesByName[ids[0]]
  if (surface) {
    const [topState, soilState] = surface.soil.map((block) => blockState(block))
    SURFACE_BIOMES.set(name, { ...surface, name, id, trees, animals, topState, soilState })
  }
  if (cave)
    CAVE_BIOMES.set(name, { ...cave, name, id, liningStates: cave.lining.map((block) => blockState(block)) })
}

/** The surface biome with this name in `biomes.json`. It throws if there is none. */
export function surfaceBiome(name: string): SurfaceBiome {
  const biome = SURFACE_BIOMES.get(name)
  if (!biome) throw new Error(`biomes.json has no surface biome named ${name}`)
  return biome
}

/** Whether a player finds a tree without a journey. */
export function isWooded(biome: SurfaceBiome): boolean {
  return biome.treesPerChunk >= 0.1
}
