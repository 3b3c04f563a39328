/** The plants and animals that stand on the ground. */
import { randomChoice, randomInt } from '../random.ts'
import { AIR, blockState } from './blocks.ts'
import { planeDistance, SPAWN } from './landscape.ts'
import { CORNERS, SIDES } from './ring.ts'
import { cellOf, type Surface } from './surface.ts'
import { blockIndex, type TerrainChunk } from './types.ts'

const RIPE_BERRIES = blockState('sweet_berry_bush', { age: 3 })
/** No plant is this close to the spawn. */
const CLEARING = 4
const HERD_CHANCE = 0.1
const HERD_SIZE: [number, number] = [2, 4]
/** Each of the spawn biome's animals has a herd in one of these chunks, so every seed has all of them. */
const SPAWN_HERD_CHUNKS = [...SIDES, ...CORNERS]

/** The index of the block above the ground, if it and the one above it are free. */
function freeIndexAbove(blocks: Uint16Array, surface: Surface, column: number): number | undefined {
  const index = blockIndex(0, surface.heights[column] + 1, 0) + column
  return surface.fertile[column] && blocks[index] === AIR && blocks[index + 256] === AIR ? index : undefined
}

/** Scatters each biome's plants over the free, fertile ground of a chunk. */
export function growPlants(
  { blocks }: TerrainChunk,
  chunkX: number,
  chunkZ: number,
  surface: Surface,
  random: () => number,
): void {
  for (const biome of new Set(surface.biomes)) {
    for (const [plant, perChunk] of Object.entries(biome.plants)) {
      for (let left = Math.floor(perChunk + random()); left > 0; left--) {
        const column = randomInt(random, 0, 255)
        const index = freeIndexAbove(blocks, surface, column)
        if (index === undefined || surface.biomes[cellOf(column)] !== biome) continue
        if (
          planeDistance(chunkX * 16 + (column & 15) - SPAWN.x, chunkZ * 16 + (column >> 4) - SPAWN.z) <
          CLEARING
        )
          continue
        blocks[index] = plant === 'sweet_berry_bush' ? RIPE_BERRIES : blockState(plant)
      }
    }
  }
}

/** Gives some chunks a herd of one of their biome's animals. */
export function addAnimals(
  chunk: TerrainChunk,
  chunkX: number,
  chunkZ: number,
  surface: Surface,
  random: () => number,
): void {
  const biome = randomChoice(random, surface.biomes)
  const herd = SPAWN_HERD_CHUNKS.findIndex(([x, z]) => x === chunkX && z === chunkZ)
  const wild = random() < HERD_CHANCE ? randomChoice(random, biome.animals) : undefined
  const type = biome.animals[herd] ?? wild
  if (type === undefined) return
  const size = randomInt(random, ...HERD_SIZE)
  // An odd stride visits every column once.
  for (let tried = 0, start = randomInt(random, 0, 255); tried < 256 && chunk.mobs.length < size; tried++) {
    const column = (start + tried * 37) & 255
    if (
      surface.biomes[cellOf(column)] !== biome ||
      freeIndexAbove(chunk.blocks, surface, column) === undefined
    )
      continue
    const y = surface.heights[column] + 1
    chunk.mobs.push({ type, x: chunkX * 16 + (column & 15), y, z: chunkZ * 16 + (column >> 4) })
  }
}
