/** The small structures of the surface. */
import { AIR, blockState, WATER } from '../blocks.ts'
import { planeDistance } from '../landscape.ts'
import { CORNERS } from '../ring.ts'
import type { Builder } from './kinds.ts'

export const WRECK_WATER_DEPTH = 4
const POOL_RADIUS = 11

export const buildRuinedPortal: Builder = (writer, _site, random) => {
  for (let z = -4; z <= 4; z++) {
    for (let x = -4; x <= 4; x++)
      if (planeDistance(x, z) < 3 + random() * 2) writer.set(x, 0, z, blockState('netherrack'))
  }
  const obsidian = blockState('obsidian')
  writer.fill(-1, 0, 0, 2, 0, 0, obsidian)
  writer.fill(-1, 1, 0, -1, 4, 0, obsidian)
  writer.fill(2, 1, 0, 2, 2, 0, obsidian)
  writer.set(0, 4, 0, blockState('crying_obsidian'))
  writer.set(-1, 5, 0, blockState('gold_block'))
  writer.set(-2, 1, 0, blockState('cracked_stone_bricks'))
  writer.chest(2, 1, 2, 'ruined_portal')
}

export const buildIgloo: Builder = (writer) => {
  const snow = blockState('snow_block')
  for (let y = 0; y <= 4; y++) {
    for (let z = -4; z <= 4; z++) {
      for (let x = -4; x <= 4; x++) {
        const distance = Math.hypot(x, y, z)
        if (distance < 4.6) writer.set(x, y, z, y > 0 && distance < 3.4 ? AIR : snow)
      }
    }
  }
  writer.fill(-1, 0, 4, 1, 3, 5, snow)
  writer.fill(0, 1, 2, 0, 2, 5, AIR)
  for (const x of [-4, 4]) writer.set(x, 1, 0, blockState('ice'))
  writer.chest(0, 1, -2, 'igloo_chest')
}

export const buildOutpost: Builder = (writer) => {
  const planks = blockState('dark_oak_planks')
  writer.square(0, 0, 3, 0, 4, blockState('cobblestone'))
  writer.square(0, 0, 3, 5, 11, blockState('birch_planks'))
  writer.square(0, 0, 2, 1, 11, AIR)
  writer.square(0, 0, 4, 12, 12, planks)
  writer.square(0, 0, 4, 16, 16, planks)
  writer.square(0, 0, 2, 17, 17, planks)
  for (const [x, z] of CORNERS) writer.square(x * 3, z * 3, 0, 5, 15, blockState('dark_oak_log'))
  writer.square(0, -3, 0, 1, 2, AIR)
  writer.chest(0, 1, 2, 'pillager_outpost')
}

/** The deck is level with the water, so a swimmer can climb aboard. At sea the pool changes only the seabed. */
export const buildShipwreck: Builder = (writer) => {
  for (let z = -POOL_RADIUS; z <= POOL_RADIUS; z++) {
    const half = Math.floor(Math.sqrt(POOL_RADIUS ** 2 - z ** 2))
    writer.fill(-half, -WRECK_WATER_DEPTH, z, half, -WRECK_WATER_DEPTH, z, blockState('sand'))
    writer.fill(-half, 1 - WRECK_WATER_DEPTH, z, half, 0, z, WATER)
  }
  const hull = blockState('spruce_planks')
  writer.fill(-4, -3, 0, 4, -3, 0, hull)
  writer.fill(-5, -2, -1, 5, -2, 1, hull)
  writer.fill(-6, -1, -2, 3, 0, 2, hull)
  writer.fill(4, -1, -1, 6, 0, 1, hull)
  writer.fill(7, 0, 0, 7, 1, 0, hull)
  writer.fill(-5, 0, -1, 4, 0, 1, blockState('oak_planks'))
  writer.fill(-6, 1, -2, -4, 3, 2, hull)
  writer.fill(-5, 1, -1, -4, 2, 1, AIR)
  writer.square(0, 0, 0, 1, 7, blockState('spruce_log'))
  writer.fill(0, 6, -2, 0, 6, 2, blockState('spruce_log', { axis: 'z' }))
  writer.chest(4, 1, 0, 'shipwreck_supply')
  writer.chest(-5, 1, 0, 'shipwreck_treasure')
}
