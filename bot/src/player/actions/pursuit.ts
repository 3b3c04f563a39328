import { COMPASS } from '../../rules/constants.ts'
import { centre, type Point } from '../geometry.ts'
import { besideEntity } from '../navigation/goals.ts'
import { passThrough } from '../navigation/steering.ts'
import { travel } from '../navigation/travel.ts'
import { Failure } from '../outcome.ts'
import { type Entity, nameOf } from '../perception/entities.ts'
import type { Player } from '../player.ts'

/** Vanilla's reach, from the eyes to the nearest point of the body. */
const REACH = 3
/** A zombie strikes from about 1.4 blocks. */
const SAFE_GAP = 2.2

function inReach({ eyes, blocks }: Player, { position, width, height }: Entity): boolean {
  const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high)
  const nearest = position.clone()
  nearest.x = clamp(eyes.x, position.x - width / 2, position.x + width / 2)
  nearest.y = clamp(eyes.y, position.y + 0.1, position.y + height)
  nearest.z = clamp(eyes.z, position.z - width / 2, position.z + width / 2)
  return eyes.distanceTo(nearest) < REACH - 0.2 && blocks.clearLine(eyes, nearest)
}

/** Follows a moving entity until it is in reach. */
export async function pursue(player: Player, entity: Entity): Promise<void> {
  while (!inReach(player, entity)) {
    if (!player.isAlive(entity)) throw new Failure('target_gone', `The ${nameOf(entity)} is gone.`)
    const seenAt = entity.position.clone()
    const outdated = () => seenAt.distanceTo(entity.position) > 1 + seenAt.distanceTo(player.position) / 2
    const goal = besideEntity(player.blocks, seenAt, `the ${nameOf(entity)}`)
    await travel(player, goal, () => inReach(player, entity) || outdated() || !player.isAlive(entity))
    await player.tick()
  }
  player.face(entity.position.offset(0, entity.height / 2, 0))
}

/** Backs off from a monster that fights by hand, until the tick `until`. */
export async function keepAway(player: Player, entity: Entity, until: number): Promise<void> {
  if (entity.type !== 'hostile' || entity.name === 'skeleton') return
  const gap = (cell: Point) => centre(cell).xzDistanceTo(entity.position)
  while (player.now < until - 1 && player.isAlive(entity)) {
    const { feet, blocks } = player
    const [retreat] = Object.values(COMPASS)
      .flatMap(([dx, dz]) => [0, -1, 1].map((dy) => feet.offset(dx, dy, dz)))
      .filter((cell) => blocks.standable(cell) && blocks.at(cell.x, feet.y + 1, cell.z).open)
      .filter((cell) => gap(cell) > gap(feet) && (cell.y <= feet.y || blocks.of(feet.offset(0, 2, 0)).open))
      .sort((a, b) => gap(b) - gap(a))
    if (retreat && player.position.xzDistanceTo(entity.position) < SAFE_GAP)
      await passThrough(player, retreat, until - 1 - player.now)
    await player.tick()
  }
}
