import { statSync } from 'node:fs'
import { join } from 'node:path'
import { MAX_COORDINATE, MAX_Y, MIN_Y } from '../../../rules/constants.ts'
import { registry } from '../../data.ts'
import { emptyChunk } from '../block-writer.ts'
import { biomeId, blockState } from '../blocks.ts'
import { TerrainError } from '../error.ts'
import { gridCache } from '../grid-cache.ts'
import { planeDistance } from '../landscape.ts'
import { ring } from '../ring.ts'
import { matchesQuery } from '../structures/kinds.ts'
import { blockIndex, type Point, type Terrain, type TerrainChunk, type WorldOptions } from '../types.ts'
import { decodeChunk } from './decode.ts'
import { readChunk, regionPath } from './region.ts'

const BARRIER = blockState('barrier')
const SPAWN_SEARCH = 16
/** How many chunks away the two locate methods look. */
const LOCATE_RADIUS = 7

const TREE = /_(log|leaves|roots|mushroom_block)$|^(mushroom_stem|bee_nest|cocoa|bamboo|cactus)$/
const UNSAFE = /^(water|lava|bubble_column|kelp|kelp_plant|seagrass|tall_seagrass|lily_pad|powder_snow|fire)$/

/** The y of the feet of a player on the ground of a column; none in water, or where a tree is in the way. */
function standingY(blocks: Uint16Array, x: number, z: number): number | undefined {
  let headroom = 0
  for (let y = MAX_Y; y >= MIN_Y; y--) {
    const { name, boundingBox } = registry.blocksByStateId[blocks[blockIndex(x, y, z)]]
    if (UNSAFE.test(name)) return undefined
    if (boundingBox === 'empty' || name === 'snow') headroom++
    else if (TREE.test(name)) headroom = 0
    else return headroom >= 2 ? y + 1 : undefined
  }
  return undefined
}

function nearest<T extends Point>(from: Point, candidates: T[]): T | null {
  const distance = ({ x, z }: Point) => planeDistance(x - from.x, z - from.z)
  return candidates.reduce<T | null>(
    (best, next) => (best && distance(best) <= distance(next) ? best : next),
    null,
  )
}

/** Terrain read from the region files of a Java Edition world. */
export class SavedTerrain implements Terrain {
  readonly spawn: Point
  private readonly folder: string
  private readonly structureStarts = gridCache(4096, (chunkX, chunkZ) =>
    readChunk(this.folder, chunkX, chunkZ, ({ structures }) =>
      Object.values(structures?.starts ?? {}).map(({ id }) => ({ id, x: chunkX * 16, y: 0, z: chunkZ * 16 })),
    ),
  )

  constructor({ directory, spawnX, spawnZ }: NonNullable<WorldOptions['saved']>) {
    this.folder = join(directory, 'region')
    let isFolder = false
    try {
      isFolder = statSync(this.folder).isDirectory()
    } catch {
      // Whatever the cause, the message below covers it.
    }
    if (!isFolder)
      throw new TerrainError(`${this.folder}: no such folder; give the folder that holds region/`)
    this.spawn = this.findSpawn(Math.floor(spawnX), Math.floor(spawnZ))
  }

  /** A chunk that the game did not finish is solid barrier, so nobody falls out of the world. */
  chunk(chunkX: number, chunkZ: number): TerrainChunk {
    const saved = readChunk(this.folder, chunkX, chunkZ, decodeChunk)
    if (saved) return saved
    const wall = emptyChunk()
    wall.blocks.fill(BARRIER)
    wall.biomes.fill(registry.biomesByName.the_void.id)
    return wall
  }

  locateStructure(query: string, from: Point): (Point & { id: string }) | null {
    const starts = []
    for (let radius = 0; radius <= LOCATE_RADIUS; radius++) {
      for (const [x, z] of ring(radius))
        starts.push(...(this.structureStarts((from.x >> 4) + x, (from.z >> 4) + z) ?? []))
    }
    return nearest(
      from,
      starts.filter(({ id }) => matchesQuery(id, query)),
    )
  }

  locateBiome(id: string, from: Point): Point | null {
    const wanted = biomeId(id)
    for (let radius = 0; wanted !== undefined && radius <= LOCATE_RADIUS; radius++) {
      const cells: Point[] = []
      for (const [stepX, stepZ] of ring(radius)) {
        const [chunkX, chunkZ] = [(from.x >> 4) + stepX, (from.z >> 4) + stepZ]
        for (const [i, biome] of readChunk(this.folder, chunkX, chunkZ, decodeChunk)?.biomes.entries() ??
          []) {
          if (biome !== wanted) continue
          cells.push({
            x: chunkX * 16 + (i & 3) * 4,
            y: MIN_Y + (i >> 4) * 4,
            z: chunkZ * 16 + ((i >> 2) & 3) * 4,
          })
        }
      }
      if (cells.length > 0)
        return nearest(
          from,
          cells.sort((a, b) => Math.abs(a.y - from.y) - Math.abs(b.y - from.y)),
        )
    }
    return null
  }

  private findSpawn(spawnX: number, spawnZ: number): Point {
    const chunkAt = gridCache(9, (chunkX, chunkZ) => readChunk(this.folder, chunkX, chunkZ, decodeChunk))
    const place = `${regionPath(this.folder, spawnX >> 4, spawnZ >> 4)}: the spawn ${spawnX},${spawnZ}`
    if (!(Math.max(Math.abs(spawnX), Math.abs(spawnZ)) < MAX_COORDINATE))
      throw new TerrainError(`${place} is outside the world`)
    if (!chunkAt(spawnX >> 4, spawnZ >> 4)) {
      throw new TerrainError(
        `${place} is in a chunk that is missing or unfinished; visit it in the game first`,
      )
    }
    for (let radius = 0; radius <= SPAWN_SEARCH; radius++) {
      for (const [stepX, stepZ] of ring(radius)) {
        const [x, z] = [spawnX + stepX, spawnZ + stepZ]
        const chunk = chunkAt(x >> 4, z >> 4)
        const y = chunk ? standingY(chunk.blocks, x & 15, z & 15) : undefined
        if (y !== undefined) return { x, y, z }
      }
    }
    throw new TerrainError(`${place} has no dry ground within ${SPAWN_SEARCH} blocks`)
  }
}
