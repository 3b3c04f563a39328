import { AIR, blockState } from '../blocks.ts'
import { CORNERS, SIDES } from '../ring.ts'
import type { Builder } from './kinds.ts'

const SANDSTONE = blockState('sandstone')
const ORANGE = blockState('orange_terracotta')
/** Where the feet are at the bottom of the shaft, relative to the hall's floor. */
const VAULT = -11

/** A pyramid over a shaft, with four chests and a TNT trap at the bottom. */
export const buildDesertTemple: Builder = (writer) => {
  for (let y = 0; y <= 9; y++) writer.square(0, 0, 10 - y, y, y, SANDSTONE)
  for (let y = 1; y <= 7; y++) writer.square(0, 0, Math.min(5, 8 - y), y, y, AIR)
  writer.fill(-1, 1, -10, 1, 3, 10, AIR)
  writer.fill(-10, 1, 0, 10, 2, 0, AIR)
  for (const x of [-8, 8]) {
    writer.square(x, -8, 2, 0, 9, SANDSTONE)
    writer.square(x, -8, 2, 7, 7, ORANGE)
  }
  writer.set(0, 0, 0, blockState('blue_terracotta'))
  for (const [x, z] of CORNERS) writer.set(x, 0, z, ORANGE)

  writer.square(0, 0, 3, VAULT - 3, -1, blockState('cut_sandstone'))
  writer.square(0, 0, 1, VAULT, -1, AIR)
  writer.square(0, 0, 1, VAULT - 2, VAULT - 2, blockState('tnt'))
  writer.set(0, VAULT, 0, blockState('stone_pressure_plate'))
  for (const [x, z] of SIDES) {
    writer.set(x * 2, 0, z * 2, ORANGE)
    writer.set(x * 2, VAULT + 1, z * 2, AIR)
    writer.chest(x * 2, VAULT, z * 2, 'desert_pyramid')
  }
}

export const buildJungleTemple: Builder = (writer, _site, random) => {
  const stones = [blockState('cobblestone'), blockState('mossy_cobblestone')]
  for (const [y, radius] of [5, 5, 5, 5, 5, 4, 4, 4, 2, 1].entries()) {
    for (let z = -radius; z <= radius; z++) {
      for (let x = -radius; x <= radius; x++) writer.set(x, y, z, stones[random() < 0.4 ? 0 : 1])
    }
  }
  writer.square(0, 0, 4, 1, 3, AIR)
  writer.fill(-1, 1, -5, 1, 3, -5, AIR)
  writer.fill(-1, 2, 5, 1, 2, 5, blockState('chiseled_stone_bricks'))
  for (const x of [-3, 3]) writer.chest(x, 1, 4, 'jungle_temple')
}
