/** Placing the block that a player holds. */
import { MAX_Y, MIN_Y } from '../../rules/constants.ts'
import { registry } from '../data.ts'
import { Living } from '../entities/living.ts'
import type { Game } from '../game.ts'
import { take } from '../inventory/stack.ts'
import {
  isAir,
  nameOf,
  type Properties,
  propertiesOf,
  SHAPES,
  stateOf,
  withProperties,
} from '../world/blocks.ts'
import { breakUnsupportedNeighbours } from '../world/breaking.ts'
import {
  beside,
  type Face,
  faceOfYaw,
  grow,
  opposite,
  overlaps,
  type Point,
  shifted,
} from '../world/geometry.ts'
import { isSupported, otherHalf } from '../world/support.ts'
import type { Player } from './player.ts'

/** Items whose block has another name, or (null) that share their name with a block and place nothing. */
const BLOCK_OF_ITEM: Record<string, string | null> = {
  wheat: null,
  wheat_seeds: 'wheat',
  beetroot_seeds: 'beetroots',
  melon_seeds: 'melon_stem',
  pumpkin_seeds: 'pumpkin_stem',
  carrot: 'carrots',
  potato: 'potatoes',
  sweet_berries: 'sweet_berry_bush',
  redstone: 'redstone_wire',
  string: 'tripwire',
}
const REPLACEABLE =
  /^(water|lava|bubble_column|(soul_)?fire|(tall_)?(sea)?grass|(large_)?fern|dead_bush|vine|glow_lichen|hanging_roots)$/
const FACES_AWAY = /_(door|bed|stairs|fence_gate)$/
const FACES_FROM_WALL = /(wall_torch|ladder|tripwire_hook)$/
const AXES = { down: 'y', up: 'y', north: 'z', south: 'z', west: 'x', east: 'x' }

/** Whether a placed block takes this one's place, as with air, water and grass. */
export function isReplaceable(state: number): boolean {
  return isAir(state) || REPLACEABLE.test(nameOf(state)) || state === stateOf('snow')
}

function hasRoom(game: Game, cell: Point, state: number): boolean {
  if (cell.y < MIN_Y || cell.y > MAX_Y || !isReplaceable(game.world.at(cell))) return false
  const boxes = SHAPES[state].map((shape) => grow(shifted(shape, cell.x, cell.y, cell.z), -1e-6))
  for (const entity of game.entities.values()) {
    if (entity instanceof Living && entity.alive && boxes.some((box) => overlaps(box, entity.box)))
      return false
  }
  return true
}

function orient(name: string, player: Player, face: Face, height: number): Properties {
  const ahead = faceOfYaw(player.yaw)
  const half = face === 'down' || (face !== 'up' && height > 0.5) ? 'top' : 'bottom'
  const facing = FACES_FROM_WALL.test(name) ? face : FACES_AWAY.test(name) ? ahead : opposite(ahead)
  return { facing, half, type: half, axis: AXES[face], persistent: 'true' }
}

/** `height` is how far up the clicked face the player aimed, from 0 to 1. */
export function place(player: Player, slot: number, clicked: Point, face: Face, height: number): void {
  const { game, inventory } = player
  const item = inventory.slots[slot]?.item ?? ''
  let name = item in BLOCK_OF_ITEM ? BLOCK_OF_ITEM[item] : item
  if (!name || !(name in registry.blocksByName)) return
  const inPlace = isReplaceable(game.world.at(clicked))
  const cell = inPlace ? clicked : beside(clicked, face)
  if (name.endsWith('torch') && AXES[face] !== 'y' && !inPlace) name = name.replace('torch', 'wall_torch')

  const waterlogged = String(nameOf(game.world.at(cell)) === 'water')
  const state = stateOf(name, { ...orient(name, player, face, height), waterlogged })
  const parts = [{ cell, state }]
  const partner = otherHalf(state, cell)
  if (partner) {
    const second: Properties = propertiesOf(state).part ? { part: 'head' } : { half: 'upper' }
    parts.push({ cell: partner, state: withProperties(state, second) })
  }
  if (!isSupported(game.world, state, cell) || !parts.every((part) => hasRoom(game, part.cell, part.state)))
    return
  for (const part of parts) game.setBlock(part.cell, part.state)
  take(inventory.slots, slot, 1)
  breakUnsupportedNeighbours(game, cell)
}
