/** A right click with an item: eating, putting on armour, and buckets. */
import { MAX_Y, MIN_Y } from '../../rules/constants.ts'
import { ARMOR, ARMOR_SLOTS } from '../../rules/equipment.ts'
import { AIR, isAir, nameOf, SHAPES, stateOf } from '../world/blocks.ts'
import { breakUnsupportedNeighbours } from '../world/breaking.ts'
import { cellsAlong } from '../world/collision.ts'
import { lookVector, offset, type Point } from '../world/geometry.ts'
import { startEating } from './eating.ts'
import { isReplaceable } from './placing.ts'
import type { Player } from './player.ts'

const BUCKET_REACH = 5
const SOURCES = [stateOf('water'), stateOf('lava')]

function cellsInView(player: Player): Point[] {
  const { x, y, z } = lookVector(player.yaw, player.pitch)
  return [
    ...cellsAlong(player.eyes, offset(player.eyes, x * BUCKET_REACH, y * BUCKET_REACH, z * BUCKET_REACH)),
  ]
}

function fillBucket(player: Player, slot: number): void {
  const { game } = player
  for (const cell of cellsInView(player)) {
    const state = game.world.at(cell)
    if (SHAPES[state].length > 0) return
    if (!SOURCES.includes(state)) continue
    game.setBlock(cell, AIR)
    player.exchange(slot, `${nameOf(state)}_bucket`)
    return
  }
}

function emptyBucket(player: Player, slot: number, fluid: string): void {
  const { game } = player
  const cells = cellsInView(player)
  const cell = cells[cells.findIndex((candidate) => SHAPES[game.world.at(candidate)].length > 0) - 1]
  if (!cell || cell.y < MIN_Y || cell.y > MAX_Y) return
  const replaced = game.world.at(cell)
  if (!isReplaceable(replaced)) return
  game.setBlock(cell, stateOf(fluid))
  if (!isAir(replaced)) breakUnsupportedNeighbours(game, cell)
  player.exchange(slot, 'bucket')
}

/** Handles a right click with the item in `slot`, aimed at no block. */
export function useItem(player: Player, slot: number): void {
  const { slots } = player.inventory
  const stack = slots[slot]
  if (!stack) return
  const part = ARMOR[stack.item]?.slot
  if (part) {
    slots[slot] = slots[ARMOR_SLOTS[part]]
    slots[ARMOR_SLOTS[part]] = stack
  } else if (stack.item === 'bucket') {
    fillBucket(player, slot)
  } else if (stack.item === 'water_bucket' || stack.item === 'lava_bucket') {
    emptyBucket(player, slot, stack.item.replace('_bucket', ''))
  } else {
    startEating(player, slot, stack.item)
  }
}
