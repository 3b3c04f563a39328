/** Ore veins, with the counts, heights, sizes and air rules of Java Edition 1.20.1. */
import { MIN_Y } from '../../rules/constants.ts'
import { registry } from '../data.ts'
import { randomChoice, randomInt, seededRandom } from '../random.ts'
import { blockState, DEEPSLATE, isAir, STONE } from './blocks.ts'
import { biomeAt } from './ground.ts'
import { STREAM } from './streams.ts'
import type { Surface } from './surface.ts'
import { blockIndex } from './types.ts'

interface VeinRule {
  block: string
  /** A fraction is the chance of one more. */
  perChunk: number
  size: number
  y: [number, number]
  /** Commonest in the middle of `y`, instead of even. */
  peaked?: true
  /** The chance that a block which touches air is left out. */
  buried?: number
  onlyIn?: string
  notIn?: string
}

const RULES: VeinRule[] = [
  { block: 'dirt', perChunk: 7, size: 33, y: [0, 160] },
  { block: 'gravel', perChunk: 14, size: 33, y: [-64, 319] },
  { block: 'coal_ore', perChunk: 30, size: 17, y: [136, 319] },
  { block: 'coal_ore', perChunk: 20, size: 17, y: [0, 192], peaked: true, buried: 0.5 },
  { block: 'iron_ore', perChunk: 90, size: 9, y: [80, 384], peaked: true },
  { block: 'iron_ore', perChunk: 10, size: 9, y: [-24, 56], peaked: true },
  { block: 'iron_ore', perChunk: 10, size: 4, y: [-64, 72] },
  { block: 'gold_ore', perChunk: 4, size: 9, y: [-64, 32], peaked: true, buried: 0.5 },
  { block: 'gold_ore', perChunk: 0.5, size: 9, y: [-64, -48], buried: 0.5 },
  { block: 'gold_ore', perChunk: 50, size: 9, y: [32, 256], onlyIn: 'mesa' },
  { block: 'redstone_ore', perChunk: 4, size: 8, y: [-64, 15] },
  { block: 'redstone_ore', perChunk: 8, size: 8, y: [-96, -32], peaked: true },
  { block: 'diamond_ore', perChunk: 7, size: 4, y: [-144, 16], peaked: true, buried: 0.5 },
  { block: 'diamond_ore', perChunk: 1 / 9, size: 12, y: [-144, 16], peaked: true, buried: 0.7 },
  { block: 'diamond_ore', perChunk: 4, size: 8, y: [-144, 16], peaked: true, buried: 1 },
  { block: 'lapis_ore', perChunk: 2, size: 7, y: [-32, 32], peaked: true },
  { block: 'lapis_ore', perChunk: 4, size: 7, y: [-64, 64], buried: 1 },
  { block: 'copper_ore', perChunk: 16, size: 10, y: [-16, 112], peaked: true, notIn: 'dripstone_caves' },
  { block: 'copper_ore', perChunk: 16, size: 20, y: [-16, 112], peaked: true, onlyIn: 'dripstone_caves' },
  { block: 'emerald_ore', perChunk: 100, size: 3, y: [-16, 480], peaked: true, onlyIn: 'mountains' },
]

/** No ground is higher, so veins above it are not kept. */
const MAX_ROCK_Y = 140
const SHAPES_PER_RULE = 128

/** Offsets as x, y, z triples. A vein is a string of balls along a short line, fattest in the middle. */
function veinShape(size: number, random: () => number): Int8Array {
  const angle = random() * Math.PI
  const [startY, endY] = [randomInt(random, -2, 0), randomInt(random, -2, 0)]
  const offsets = new Map<number, number[]>()
  for (let ball = 0; ball < size; ball++) {
    const along = ball / size
    const out = ((1 - 2 * along) * size) / 8
    const [cx, cy, cz] = [Math.sin(angle) * out, startY + (endY - startY) * along, Math.cos(angle) * out]
    const radius = ((Math.sin(Math.PI * along) + 1) * ((random() * size) / 16) + 1) / 2
    for (let x = Math.floor(cx - radius); x <= cx + radius; x++) {
      for (let y = Math.floor(cy - radius); y <= cy + radius; y++) {
        for (let z = Math.floor(cz - radius); z <= cz + radius; z++) {
          const squared = (x + 0.5 - cx) ** 2 + (y + 0.5 - cy) ** 2 + (z + 0.5 - cz) ** 2
          if (squared < radius ** 2) offsets.set(x * 4096 + y * 64 + z, [x, y, z])
        }
      }
    }
  }
  return Int8Array.from([...offsets.values()].flat())
}

const KINDS = RULES.map((rule, index) => {
  const random = seededRandom(STREAM.veinShapes, index)
  const deep = `deepslate_${rule.block}`
  const shapes = Array.from({ length: SHAPES_PER_RULE }, () => veinShape(rule.size, random))
  return {
    rule,
    buried: rule.buried ?? 0,
    inStone: blockState(rule.block),
    inDeepslate: blockState(deep in registry.blocksByName ? deep : rule.block),
    shapes,
    reach: Math.max(...shapes.map((shape) => Math.max(0, ...shape.map(Math.abs)))),
  }
})

export interface Vein {
  kind: (typeof KINDS)[number]
  shape: Int8Array
  x: number
  y: number
  z: number
}

/** The veins that start in a chunk. They may reach into its neighbours. */
export function planVeins(seed: number, chunkX: number, chunkZ: number, surface: Surface): Vein[] {
  const random = seededRandom(seed, STREAM.veins, chunkX, chunkZ)
  const veins: Vein[] = []
  for (const kind of KINDS) {
    const { perChunk, peaked, onlyIn, notIn } = kind.rule
    const [low, high] = kind.rule.y
    for (let left = Math.floor(perChunk + random()); left > 0; left--) {
      const half = (high - low) / 2
      const y = peaked
        ? low + randomInt(random, 0, half) + randomInt(random, 0, half)
        : randomInt(random, low, high)
      if (y < MIN_Y || y > MAX_ROCK_Y) continue
      const column = randomInt(random, 0, 255)
      if (y > surface.heights[column] + 4) continue
      const { name } = biomeAt(surface, column, y)
      if (name === notIn || name !== (onlyIn ?? name)) continue
      const shape = randomChoice(random, kind.shapes)
      veins.push({ kind, shape, x: chunkX * 16 + (column & 15), y, z: chunkZ * 16 + (column >> 4) })
    }
  }
  return veins
}

/** Blocks of neighbouring chunks count as solid. */
function touchesAir(blocks: Uint16Array, index: number, x: number, z: number): boolean {
  return (
    isAir(blocks[index + 256]) ||
    isAir(blocks[index - 256]) ||
    (x > 0 && isAir(blocks[index - 1])) ||
    (x < 15 && isAir(blocks[index + 1])) ||
    (z > 0 && isAir(blocks[index - 16])) ||
    (z < 15 && isAir(blocks[index + 16]))
  )
}

/** Turns the stone and deepslate of a chunk into ore wherever `veins` reach into it. */
export function placeVeins(
  blocks: Uint16Array,
  chunkX: number,
  chunkZ: number,
  veins: Vein[],
  random: () => number,
): void {
  for (const vein of veins) {
    const { kind, shape } = vein
    const originX = vein.x - chunkX * 16
    const originZ = vein.z - chunkZ * 16
    if (Math.max(Math.abs(originX - 7.5), Math.abs(originZ - 7.5)) > 8 + kind.reach) continue
    for (let i = 0; i < shape.length; i += 3) {
      const x = originX + shape[i]
      const y = vein.y + shape[i + 1]
      const z = originZ + shape[i + 2]
      if ((x | z) >> 4 || y <= MIN_Y) continue
      const index = blockIndex(x, y, z)
      const rock = blocks[index]
      if (rock !== STONE && rock !== DEEPSLATE) continue
      if (kind.buried > 0 && touchesAir(blocks, index, x, z) && random() < kind.buried) continue
      blocks[index] = rock === STONE ? kind.inStone : kind.inDeepslate
    }
  }
}
