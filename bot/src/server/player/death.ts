import { registry } from '../data.ts'
import { type DamageType, deathMessage } from '../entities/damage.ts'
import { popItem } from '../entities/item-drop.ts'
import type { Living } from '../entities/living.ts'
import type { Game } from '../game.ts'
import { textComponent } from '../net/connection.ts'
import { collides } from '../world/collision.ts'
import { boxAround, offset, type Point } from '../world/geometry.ts'
import { DIMENSION } from '../world/world.ts'
import type { Player } from './player.ts'

/** Announces a player's death, counts it, and drops the inventory unless `keepInventory` is on. */
export function die(player: Player, type: DamageType, attacker?: Living): void {
  const { game } = player
  const message = game.rules.showDeathMessages ? deathMessage(player.name, type, attacker?.name) : ''
  player.send('death_combat_event', { playerId: player.id, message: textComponent(message) })
  if (message) game.say(message)
  game.scoreboard.award(player.name, 'deathCount')
  player.closeMenu(true)
  player.inventoryMenu.close()
  player.effects.clear()
  if (!game.rules.keepInventory) {
    for (const stack of player.inventory.slots) if (stack) popItem(game, player.eyes, stack, 40)
    player.inventory.slots.fill(null)
  }
  player.trackAll()
}

/** The first place with room for a player, at or above the spawn. */
export function spawnPosition(game: Game, cell: Point = game.world.terrain.spawn): Point {
  const { width, height } = registry.entitiesByName.player
  const feet = offset(cell, 0.5, 0, 0.5)
  while (collides(game.world, boxAround(feet, width ?? 0, height ?? 0))) feet.y++
  return feet
}

/** Brings a dead player back at their spawn point, with full health. */
export function respawn(player: Player): void {
  if (player.alive) return
  player.send('respawn', {
    dimension: DIMENSION,
    worldName: DIMENSION,
    hashedSeed: 0n,
    gamemode: 0,
    previousGamemode: 255,
    isDebug: false,
    isFlat: false,
    copyMetadata: false,
    portalCooldown: 0,
  })
  player.view.forget()
  player.revive()
  player.spawn(spawnPosition(player.game, player.spawnPoint))
}
