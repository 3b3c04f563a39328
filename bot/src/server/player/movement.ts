/** The client reports where it went; the server refuses leaps and walking into blocks. */
import { MAX_COORDINATE } from '../../rules/constants.ts'
import { translate } from '../data.ts'
import { trackFall } from '../entities/hazards.ts'
import { WET } from '../world/blocks.ts'
import { collides } from '../world/collision.ts'
import { boxAround, distance, grow, type Point } from '../world/geometry.ts'
import type { Player } from './player.ts'

export interface MovePacket extends Partial<Point> {
  yaw?: number
  pitch?: number
  onGround: boolean
}

const MAX_STEP = 10
/** A sneaking player's height: the least that must fit. */
const MIN_HEIGHT = 1.5

function isStuck(player: Player, feet: Point): boolean {
  return collides(player.game.world, grow(boxAround(feet, player.width, MIN_HEIGHT), -0.001))
}

function addExhaustion(player: Player, to: Point, onGround: boolean): void {
  const { hunger, sprinting } = player
  if (WET[player.game.world.at(to)]) hunger.exhaust(0.01 * distance(player, to))
  else if (onGround && sprinting) hunger.exhaust(0.1 * Math.hypot(to.x - player.x, to.z - player.z))
  if (player.onGround && !onGround && to.y > player.y) hunger.exhaust(sprinting ? 0.2 : 0.05)
}

/** Accepts the position that a client reports, or teleports the client back. */
export function move(player: Player, packet: MovePacket): void {
  const {
    x = player.x,
    y = player.y,
    z = player.z,
    yaw = player.yaw,
    pitch = player.pitch,
    onGround,
  } = packet
  if (!Number.isFinite(x + y + z + yaw + pitch)) {
    player.connection.kick(translate('multiplayer.disconnect.invalid_player_movement'))
    return
  }
  if (player.pendingTeleport !== undefined) return
  const to = { x, y, z }
  const step = distance(player, to)
  const outside = Math.max(Math.abs(x), Math.abs(z)) > MAX_COORDINATE
  if (step > MAX_STEP || outside || (step > 0 && isStuck(player, to) && !isStuck(player, player))) {
    player.correctPosition()
    return
  }
  const rise = y - player.y
  addExhaustion(player, to, onGround)
  if (yaw !== player.yaw || pitch !== player.pitch) player.moved = true
  player.yaw = yaw
  player.pitch = pitch
  player.onGround = onGround
  player.moveTo(x, y, z)
  trackFall(player, rise)
}
