/** Turns a chunk as the game saved it into ids. */
import { MIN_Y, WORLD_HEIGHT } from '../../../rules/constants.ts'
import { withoutNamespace } from '../../ids.ts'
import { emptyChunk } from '../block-writer.ts'
import { biomeId, blockState } from '../blocks.ts'
import { isLootTable } from '../loot.ts'
import type { TerrainChunk } from '../types.ts'
import type { Paletted, SavedChunk } from './region.ts'

function unpack<T>(
  target: Uint8Array | Uint16Array,
  { palette, data = [] }: Paletted<T>,
  minBits: number,
  idOf: (entry: T) => number,
): void {
  const ids = palette.map(idOf)
  if (ids.length === 1) {
    target.fill(ids[0])
    return
  }
  const bits = Math.max(minBits, Math.ceil(Math.log2(ids.length)))
  const perLong = Math.floor(64 / bits)
  if (data.length !== Math.ceil(target.length / perLong)) {
    throw new Error('the chunk is damaged: the data of a section does not fit its palette')
  }
  for (let i = 0; i < target.length; i++) {
    const long = data[Math.floor(i / perLong)]
    const shift = (i % perLong) * bits
    const word =
      shift >= 32 ? long[0] >>> (shift - 32) : (long[1] >>> shift) | ((long[0] << 1) << (31 - shift))
    const index = word & ((1 << bits) - 1)
    if (index >= ids.length)
      throw new Error('the chunk is damaged: a section points past the end of its palette')
    target[i] = ids[index]
  }
}

function knownBiome(name: string): number {
  const id = biomeId(name)
  if (id === undefined) throw new Error(`unknown biome ${name}`)
  return id
}

/** Converts a saved chunk's palettes to state and biome ids, and finds its loot chests. */
export function decodeChunk(saved: SavedChunk): TerrainChunk {
  const chunk = emptyChunk()
  chunk.biomes.fill(knownBiome('minecraft:plains'))
  for (const { Y, block_states, biomes } of saved.sections) {
    const level = Y - MIN_Y / 16
    // Sections that hold only light have no blocks, and may lie outside the world.
    if (!block_states || level < 0 || level >= WORLD_HEIGHT / 16) continue
    unpack(chunk.blocks.subarray(level * 4096, (level + 1) * 4096), block_states, 4, ({ Name, Properties }) =>
      blockState(withoutNamespace(Name), Properties),
    )
    if (biomes) unpack(chunk.biomes.subarray(level * 64, (level + 1) * 64), biomes, 1, knownBiome)
  }
  for (const { id, x, y, z, LootTable } of saved.block_entities ?? []) {
    const loot = LootTable?.split('/').at(-1)
    if (id === 'minecraft:chest' && loot && isLootTable(loot)) chunk.chests.push({ x, y, z, loot })
  }
  return chunk
}
