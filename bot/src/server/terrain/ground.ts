/** Rock, soil and sea, and the biome of each cell. */
import { MIN_Y } from '../../rules/constants.ts'
import type { CaveBiome, SurfaceBiome } from './biomes.ts'
import { blockState, DEEPSLATE, STONE, WATER } from './blocks.ts'
import { SEA_TOP } from './landscape.ts'
import { cellOf, type Surface } from './surface.ts'
import { blockIndex, type TerrainChunk } from './types.ts'

const BEDROCK = blockState('bedrock')
const DIRT = blockState('dirt')
const GRAVEL = blockState('gravel')
const SAND = blockState('sand')
const SNOW = blockState('snow_block')
const MESA_BANDS = ['', '', 'orange_', '', 'yellow_', 'brown_', '', 'red_', 'white_', '', 'orange_'].map(
  (colour) => blockState(`${colour}terracotta`),
)

const SOIL_DEPTH = 3
const DEEP_SEA = 54
const SNOW_LINE = 122
/** A cave biome starts this far under the ground. */
const CAVE_BIOME_DEPTH = 12

/** The top block of a column, and the soil under it. */
function soilOf(biome: SurfaceBiome, height: number): [number, number] {
  if (height <= DEEP_SEA) return [GRAVEL, GRAVEL]
  if (biome.name === 'swamp') return [height < SEA_TOP ? DIRT : biome.topState, DIRT]
  if (height <= SEA_TOP) return [SAND, SAND]
  if (height >= SNOW_LINE) return [SNOW, STONE]
  return [biome.topState, biome.soilState]
}

/** Fills a chunk with bedrock, rock and soil up to the surface, and with water up to sea level. */
export function fillGround(blocks: Uint16Array, surface: Surface, random: () => number): void {
  const rockTop = Math.min(...surface.heights) - SOIL_DEPTH
  blocks.fill(DEEPSLATE, 0, blockIndex(0, 0, 0))
  blocks.fill(STONE, blockIndex(0, 0, 0), blockIndex(0, rockTop, 0))
  for (let i = 0; i < 5 * 256; i++) if (random() * 5 >= i >> 8) blocks[i] = BEDROCK

  for (let column = 0; column < 256; column++) {
    const height = surface.heights[column]
    const biome = surface.biomes[cellOf(column)]
    const [top, soil] = soilOf(biome, height)
    const zero = blockIndex(0, 0, 0) + column
    for (let y = rockTop; y < height; y++) blocks[zero + y * 256] = y < height - SOIL_DEPTH ? STONE : soil
    if (biome.name === 'mesa') {
      for (let y = Math.max(SEA_TOP, height - 6); y < height; y++) {
        blocks[zero + y * 256] = MESA_BANDS[y % MESA_BANDS.length]
      }
    }
    blocks[zero + height * 256] = top
    for (let y = height + 1; y <= SEA_TOP; y++) blocks[zero + y * 256] = WATER
  }
}

/** The highest y of the cave biome under ground of this height. */
export function caveBiomeTop(cave: CaveBiome, height: number): number {
  return Math.min(cave.top, ((height - CAVE_BIOME_DEPTH) & ~3) - 1)
}

/** The cave biome or surface biome at height `y` of a column. */
export function biomeAt(surface: Surface, column: number, y: number): SurfaceBiome | CaveBiome {
  const cave = surface.caves[cellOf(column)]
  return cave && y <= caveBiomeTop(cave, surface.heights[column]) ? cave : surface.biomes[cellOf(column)]
}

/** Writes the biome id of each 4×4×4 cell of a chunk. */
export function fillBiomes({ biomes }: TerrainChunk, surface: Surface): void {
  for (let cell = 0; cell < 16; cell++) {
    const cave = surface.caves[cell]
    const height = surface.heights[((cell >> 2) * 4 + 2) * 16 + (cell & 3) * 4 + 2]
    let i = cell
    if (cave)
      for (const end = (caveBiomeTop(cave, height) + 1 - MIN_Y) * 4; i < end; i += 16) biomes[i] = cave.id
    for (const { id } = surface.biomes[cell]; i < biomes.length; i += 16) biomes[i] = id
  }
}
