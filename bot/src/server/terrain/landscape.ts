/** The land before anything is built on it: which biome is where, and how high the ground is. */

import { createNoise2D, type NoiseFunction2D } from 'simplex-noise'
import { SEA_LEVEL } from '../../rules/constants.ts'
import { randomChoice, seededRandom } from '../random.ts'
import {
  CAVE_BIOMES,
  type CaveBiome,
  isWooded,
  SURFACE_BIOMES,
  type SurfaceBiome,
  surfaceBiome,
} from './biomes.ts'
import { TerrainError } from './error.ts'
import { gridCache } from './grid-cache.ts'
import { STREAM } from './streams.ts'

/** The y of the sea's top block. */
export const SEA_TOP = SEA_LEVEL - 1
/** The spawn's column, in the middle of chunk 0, 0. */
export const SPAWN = { x: 8, z: 8 }

const SPAWN_BIOME_RADIUS = 72
const REGION_SIZE = 224
const BORDER_BLEND = 80
const WOODS_DISTANCE = 132
const WOODS_RADIUS = 36

/** Rows from cold to hot; each row from dry to wet. */
const CLIMATES = [
  ['ice_spikes', 'ice_spikes', 'taiga', 'taiga'],
  ['plains', 'plains', 'forest', 'taiga'],
  ['plains', 'forest', 'dark_forest', 'swamp'],
  ['desert', 'savanna', 'plains', 'jungle'],
  ['desert', 'mesa', 'savanna', 'jungle'],
]

interface Region {
  x: number
  z: number
  biome: SurfaceBiome
  cave: CaveBiome | undefined
}

/** A disc that replaces the natural map. Its ground eases into the map between the two `blend` radii. */
interface Patch extends Region {
  radius: number
  blend: [number, number]
}

export interface Land {
  biome: SurfaceBiome
  cave: CaveBiome | undefined
  /** Not rounded. */
  height: number
}

/** 1 up to `inner`, 0 from `outer`, and smooth in between. */
export function falloff(distance: number, inner: number, outer: number): number {
  const t = Math.min(1, Math.max(0, (outer - distance) / (outer - inner)))
  return t * t * (3 - 2 * t)
}

/** Several times faster than `Math.hypot`. */
export function planeDistance(dx: number, dz: number): number {
  return Math.sqrt(dx * dx + dz * dz)
}

/** Noise clusters round 0, so this stretches it to pick each entry about as often. */
function pickByNoise<T>(entries: T[], noise: number): T {
  return entries[Math.min(entries.length - 1, Math.max(0, Math.floor((noise * 0.66 + 0.5) * entries.length)))]
}

/** Gives the biome and ground height of any column. `biomeName` forces a biome around the spawn. */
export class Landscape {
  /** The biomes around the spawn. */
  readonly spawnRegion: Region
  private readonly seed: number
  private readonly patches: Patch[] = []
  private readonly noise: NoiseFunction2D
  private readonly region = gridCache(4096, (x, z) => this.makeRegion(x, z))

  constructor(seed: number, biomeName: string | undefined) {
    this.seed = seed
    this.noise = createNoise2D(seededRandom(seed, STREAM.climate))
    const random = seededRandom(seed, STREAM.spawn)
    const ordinary = surfaceBiome(randomChoice(random, ['plains', 'forest']))
    const cave = CAVE_BIOMES.get(biomeName ?? '')
    const biome = biomeName === undefined || cave ? ordinary : SURFACE_BIOMES.get(biomeName)
    if (!biome) {
      const known = [...SURFACE_BIOMES.keys(), ...CAVE_BIOMES.keys()].join(', ')
      throw new TerrainError(`unknown biome ${JSON.stringify(biomeName)}; the biomes are ${known}`)
    }
    this.spawnRegion = { ...SPAWN, biome, cave }
    this.patches.push({ ...this.spawnRegion, radius: SPAWN_BIOME_RADIUS, blend: [52, 124] })
    if (!isWooded(biome)) {
      const angle = random() * 2 * Math.PI
      this.patches.push({
        x: SPAWN.x + Math.cos(angle) * WOODS_DISTANCE,
        z: SPAWN.z + Math.sin(angle) * WOODS_DISTANCE,
        biome: surfaceBiome('forest'),
        cave: undefined,
        radius: WOODS_RADIUS,
        blend: [24, 64],
      })
    }
  }

  at(x: number, z: number): Land {
    const warpedX = x + 20 * this.noise(x / 90, z / 90 + 31.7)
    const warpedZ = z + 20 * this.noise(x / 90 + 57.3, z / 90)
    const regions: Region[] = []
    const distances: number[] = []
    let nearest = 0
    for (let i = 0; i < 9; i++) {
      const region = this.region(
        Math.floor(warpedX / REGION_SIZE) + (i % 3) - 1,
        Math.floor(warpedZ / REGION_SIZE) + Math.floor(i / 3) - 1,
      )
      regions.push(region)
      distances.push(planeDistance(region.x - warpedX, region.z - warpedZ))
      if (distances[i] < distances[nearest]) nearest = i
    }
    const hills = 0.8 * this.noise(x / 120, z / 120 + 11.1) + 0.25 * this.noise(x / 41 + 83.9, z / 41)
    let weights = 0
    let height = 0
    for (let i = 0; i < 9; i++) {
      const weight = Math.max(0, 1 - (distances[i] - distances[nearest]) / BORDER_BLEND) ** 2
      weights += weight
      height += weight * (regions[i].biome.height + regions[i].biome.relief * hills)
    }
    const land = { biome: regions[nearest].biome, cave: regions[nearest].cave, height: height / weights }
    for (const patch of this.patches) {
      const distance = planeDistance(x - patch.x, z - patch.z)
      const own = patch.biome.height + patch.biome.relief * hills
      land.height += (own - land.height) * falloff(distance, patch.blend[0], patch.blend[1])
      if (distance < patch.radius + Math.abs(warpedX - x) / 2) {
        land.biome = patch.biome
        land.cave = patch.cave
      }
    }
    return land
  }

  private makeRegion(regionX: number, regionZ: number): Region {
    const random = seededRandom(this.seed, STREAM.region, regionX, regionZ)
    const x = (regionX + 0.25 + random() / 2) * REGION_SIZE
    const z = (regionZ + 0.25 + random() / 2) * REGION_SIZE
    const cave = random() < 0.35 ? randomChoice(random, [...CAVE_BIOMES.values()]) : undefined
    return { x, z, cave, biome: surfaceBiome(this.naturalBiome(x, z, random())) }
  }

  private naturalBiome(x: number, z: number, chance: number): string {
    const mainland = this.spawnRegion.biome.name === 'ocean' ? 0 : falloff(planeDistance(x, z), 200, 400)
    const inland = this.noise(x / 1500 + 101.3, z / 1500 + 7.7)
    if (inland + mainland < -0.35) return inland < -0.6 && chance < 0.12 ? 'mushroom_island' : 'ocean'
    if (inland > 0.2 && chance < 0.22) return 'mountains'
    const row = pickByNoise(CLIMATES, this.noise(x / 1700 + 23.9, z / 1700 + 67.1))
    return pickByNoise(row, this.noise(x / 800 + 149.7, z / 800 + 131.3))
  }
}
