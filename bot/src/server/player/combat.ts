/** A player's clicks on an entity. */
import { TICKS_PER_SECOND } from '../../rules/constants.ts'
import { FIST, WEAPONS } from '../../rules/equipment.ts'
import { translate } from '../data.ts'
import { Living } from '../entities/living.ts'
import { Mob } from '../entities/mob.ts'
import { WET } from '../world/blocks.ts'
import { distanceToBox, lookVector } from '../world/geometry.ts'
import type { Player } from './player.ts'
import { slotOfHand } from './using.ts'

const [INTERACT, ATTACK] = [0, 1]
/** What a vanilla server allows, from the eyes to the nearest point of the target. */
const REACH = 6

function attack(player: Player, victim: Living): void {
  const { game, inventory, sprinting } = player
  const item = inventory.held?.item ?? ''
  const weapon = WEAPONS[item] ?? FIST
  const charge = Math.min(1, ((game.age - player.swungAt + 0.5) * weapon.speed) / TICKS_PER_SECOND)
  const charged = charge > 0.9
  const falling = player.fallDistance > 0 && !player.onGround && !WET[game.world.at(player)]
  const damage = weapon.damage * (0.2 + 0.8 * charge * charge) * (charged && falling && !sprinting ? 1.5 : 1)
  player.swungAt = game.age

  const before = victim.health
  if (!victim.hurt(damage, 'player_attack', player)) return
  if (charged && sprinting) {
    const ahead = lookVector(player.yaw, 0)
    victim.knockBack(0.5, ahead.x, ahead.z)
  }
  if (weapon !== FIST) inventory.wear(inventory.heldSlot, /sword|trident/.test(item) ? 1 : 2)
  player.hunger.exhaust(0.1)
  game.scoreboard.award(player.name, 'custom:damage_dealt', Math.round((before - victim.health) * 10))
}

/** Handles a `use_entity` packet: an attack, or a right click on a mob. */
export function useEntity(player: Player, packet: { target: number; mouse: number; hand?: number }): void {
  const target = player.game.entities.get(packet.target)
  if (!target || distanceToBox(player.eyes, target.box) >= REACH) return
  if (packet.mouse === INTERACT && target instanceof Mob && target.alive) {
    target.interact(player, slotOfHand(player, packet.hand ?? 0))
  } else if (packet.mouse === ATTACK && target instanceof Living && target !== player) {
    attack(player, target)
  } else if (packet.mouse === ATTACK && target.kind.name !== 'tnt') {
    player.connection.kick(translate('multiplayer.disconnect.invalid_entity_attacked'))
  }
}
