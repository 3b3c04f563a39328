/** Blocks that cannot stand alone: plants, torches, and the halves of doors and beds. */
import { isFullCube, nameOf, propertiesOf, SHAPES } from './blocks.ts'
import { beside, type Face, opposite, type Point } from './geometry.ts'
import type { World } from './world.ts'

const SOIL =
  /^(grass_block|(coarse_|rooted_)?dirt|podzol|mycelium|moss_block|mud|muddy_mangrove_roots|farmland)$/
const SAND = /^(red_|suspicious_)?sand$/
const ON_SOIL =
  /^(?!potted_|bamboo_).*(_sapling|_tulip)$|^((tall_)?grass|(large_)?fern|dandelion|poppy|blue_orchid|allium|azure_bluet|oxeye_daisy|cornflower|lily_of_the_valley|sunflower|lilac|rose_bush|peony|sweet_berry_bush|(flowering_)?azalea|pink_petals)$/
const ON_FARMLAND = /^(wheat|carrots|potatoes|beetroots|(attached_)?(melon|pumpkin)_stem)$/
const ON_FLOOR =
  /^((soul_|redstone_)?torch|snow|(red|brown)_mushroom|redstone_wire|repeater|comparator|(.*_)?rail|.*_(door|pressure_plate|carpet))$/
const ON_WALL = /^((soul_|redstone_)?wall_torch|ladder|tripwire_hook)$/
const STACKED = /^(cactus|sugar_cane|bamboo)$/

/** Where the other half of a door, bed or tall plant is. */
export function otherHalf(state: number, cell: Point): Point | null {
  const { half, part, facing } = propertiesOf(state)
  if (half === 'lower' || half === 'upper') return beside(cell, half === 'lower' ? 'up' : 'down')
  if (part) return beside(cell, part === 'foot' ? (facing as Face) : opposite(facing as Face))
  return null
}

/** Whether a block could stay at `cell`, given what is under it or behind it. */
export function isSupported(world: World, state: number, cell: Point): boolean {
  const name = nameOf(state)
  const below = world.at(beside(cell, 'down'))
  const ground = nameOf(below)
  const { half, facing } = propertiesOf(state)
  if (half === 'upper') return ground === name
  if (ON_SOIL.test(name)) return SOIL.test(ground)
  if (ON_FARMLAND.test(name)) return ground === 'farmland'
  if (ON_FLOOR.test(name)) return SHAPES[below].some((box) => box[4] >= 1)
  if (ON_WALL.test(name)) return isFullCube(world.at(beside(cell, opposite(facing as Face))))
  if (STACKED.test(name))
    return ground === name || SAND.test(ground) || (name !== 'cactus' && SOIL.test(ground))
  if (name === 'dead_bush') return SAND.test(ground) || SOIL.test(ground) || ground.endsWith('terracotta')
  return true
}
