/** A right click on a block. */
import { openWindow } from '../inventory/containers.ts'
import { OFFHAND } from '../inventory/inventory.ts'
import { nameOf, propertiesOf, withProperties } from '../world/blocks.ts'
import { dropAt, dropsOf } from '../world/breaking.ts'
import { beside, FACES, type Point } from '../world/geometry.ts'
import { otherHalf } from '../world/support.ts'
import { place } from './placing.ts'
import type { Player } from './player.ts'

export interface BlockClick {
  hand: number
  location: Point
  direction: number
  cursorY: number
}

const OPENS_BY_HAND = /^(?!iron_).*_(door|trapdoor|fence_gate)$/

/** The inventory slot of the protocol's hand: 0 is the main hand, and 1 the off hand. */
export function slotOfHand(player: Player, hand: number): number {
  return hand === 1 ? OFFHAND : player.inventory.heldSlot
}

/** Returns whether the block took the click. */
function activate(player: Player, cell: Point): boolean {
  const { game } = player
  const state = game.world.at(cell)
  const name = nameOf(state)
  const { open, age, berries } = propertiesOf(state)
  if (OPENS_BY_HAND.test(name)) {
    for (const part of [cell, otherHalf(state, cell)]) {
      if (!part || nameOf(game.world.at(part)) !== name) continue
      game.setBlock(part, withProperties(game.world.at(part), { open: String(open === 'false') }))
    }
  } else if ((name === 'sweet_berry_bush' && Number(age) >= 2) || berries === 'true') {
    dropAt(game, cell, dropsOf(state, game.random))
    game.setBlock(cell, withProperties(state, berries ? { berries: 'false' } : { age: '1' }))
  } else if (name.endsWith('_bed')) {
    player.spawnPoint = cell
  } else {
    return openWindow(player, cell)
  }
  return true
}

/** Handles a `block_place` packet: uses the clicked block, or else places the held one against it. */
export function useBlock(player: Player, { hand, location, direction, cursorY }: BlockClick): void {
  const face = FACES[direction]
  if (!face) return
  if (player.canReach(location)) {
    const { held, slots } = player.inventory
    const bypass = player.sneaking && (held || slots[OFFHAND])
    if (bypass || !activate(player, location))
      place(player, slotOfHand(player, hand), location, face, cursorY)
  }
  // Vanilla always answers with both blocks, in this order, and clients wait for that.
  player.sendBlock(location)
  player.sendBlock(beside(location, face))
}
