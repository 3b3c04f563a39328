import { COMPASS, MAX_MOVE_DISTANCE, TICKS_PER_SECOND } from '../../rules/constants.ts'
import { type Direction, label, roundToTenth, yawTowards } from '../geometry.ts'
import { type Goal, nearPoint, onSurface } from '../navigation/goals.ts'
import { travel } from '../navigation/travel.ts'
import { attempt, Failure, type Report } from '../outcome.ts'
import type { Player } from '../player.ts'

const MIN_SHAFT_DEPTH = 8

function destination({ blocks }: Player, x: number, y: number | undefined, z: number): Goal {
  if (y === undefined) return onSurface(blocks, x, z)
  const cell = { x, y, z }
  // A block in the open, such as a table, is walked up to and not dug into.
  const exact = blocks.standable(cell) || (blocks.of(cell).floor && !blocks.exposed(cell))
  return nearPoint(cell, exact ? 0 : 1.8)
}

/** Travels to a place, digging and building on the way. Without `y` it goes to the surface there. */
export async function moveTo(
  player: Player,
  { x, y, z }: { x: number; y?: number; z: number },
): Promise<Report> {
  const level = y === undefined ? y : Math.floor(y)
  const { blocks, feet } = player
  if (Math.hypot(x - feet.x, z - feet.z) > MAX_MOVE_DISTANCE) {
    throw new Failure('not_possible', `One call goes at most ${MAX_MOVE_DISTANCE} blocks.`)
  }
  // A shaft straight up wears the pickaxe a third as much as stairs toward the goal.
  if (y === undefined && blocks.surface(feet.x, feet.z) - feet.y > MIN_SHAFT_DEPTH) {
    await attempt(travel(player, onSurface(blocks, feet.x, feet.z)), 'no_path')
  }
  await travel(player, destination(player, Math.floor(x), level, Math.floor(z)))
  return { message: `Arrived at ${label(player.feet)}.` }
}

/** Walks straight ahead for `seconds`, and jumps at obstacles. */
export async function moveForward(player: Player, { seconds }: { seconds: number }): Promise<Report> {
  const { bot } = player
  const start = player.position.clone()
  bot.setControlState('forward', true)
  for (let tick = 0; tick < seconds * TICKS_PER_SECOND; tick++) {
    bot.setControlState(
      'jump',
      (bot.entity as { isCollidedHorizontally?: boolean }).isCollidedHorizontally === true,
    )
    await player.tick()
  }
  bot.clearControlStates()
  await player.ticks(4)
  await player.until(() => player.landed, 100)
  return {
    message: `Moved ${roundToTenth(start.distanceTo(player.position))} blocks, to ${label(player.feet)}.`,
  }
}

export async function turn({ bot }: Player, { direction }: { direction: Direction }): Promise<Report> {
  const [dx, dz] = COMPASS[direction]
  await bot.look(yawTowards(dx, dz), 0, true)
  return { message: `Facing ${direction}.` }
}

/** Jumps once, and reports how high. */
export async function jump(player: Player): Promise<Report> {
  const start = player.position.y
  player.bot.setControlState('jump', true)
  await player.tick()
  player.bot.setControlState('jump', false)
  let top = start
  await player.until(() => {
    top = Math.max(top, player.position.y)
    return player.bot.entity.onGround
  }, 20)
  return { message: `Jumped ${roundToTenth(top - start)} blocks high.` }
}

/** Lets `seconds` of game time pass. */
export async function wait(player: Player, { seconds }: { seconds: number }): Promise<Report> {
  await player.ticks(Math.round(seconds * TICKS_PER_SECOND))
  return { message: `Waited ${seconds} seconds.` }
}
