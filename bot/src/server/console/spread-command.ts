import { MIN_Y } from '../../rules/constants.ts'
import { translate } from '../data.ts'
import { Random } from '../random.ts'
import { nameOf, WET } from '../world/blocks.ts'
import type { Point } from '../world/geometry.ts'
import type { World } from '../world/world.ts'
import { type Command, coordinate, isInsideBorder } from './arguments.ts'
import { shortDecimal } from './decimals.ts'
import { fail } from './reader.ts'
import { entities } from './selectors.ts'

const SPREAD_ATTEMPTS = 100

function dryGround(world: World, x: number, z: number): Point | undefined {
  const y = world.surface(x, z)
  const unsafe = y === MIN_Y || WET[world.get(x, y - 1, z)] || /lava|fire/.test(nameOf(world.get(x, y, z)))
  return unsafe ? undefined : { x: x + 0.5, y, z: z + 0.5 }
}

function meanGap(spots: Point[]): number {
  if (spots.length < 2) return 0
  const gaps = spots.map((spot) =>
    Math.min(
      ...spots.filter((other) => other !== spot).map(({ x, z }) => Math.hypot(x - spot.x, z - spot.z)),
    ),
  )
  return gaps.reduce((sum, gap) => sum + gap) / spots.length
}

/** `spreadplayers`: moves entities to dry ground around a place, at spots that the world's seed decides. */
export const spreadplayers: Command = (input) => {
  const [readX, readZ] = [coordinate(input, 0.5), coordinate(input, 0.5)]
  const [gap, range] = [input.float(0), input.float(1)]
  input.boolean()
  const targets = entities(input)
  return (source) => {
    const { game } = source
    const found = targets(source)
    const [x, z] = [readX(source.position.x), readZ(source.position.z)]
    if (!isInsideBorder({ x: Math.abs(x) + range, y: 0, z: Math.abs(z) + range }))
      fail('argument.pos.outofbounds')
    const random = new Random(game.seed, x, z)
    const spots: Point[] = []
    for (let attempt = 0; spots.length < found.length && attempt < SPREAD_ATTEMPTS; attempt++) {
      const spot = dryGround(
        game.world,
        Math.floor(x + random.within(range)),
        Math.floor(z + random.within(range)),
      )
      if (spot && spots.every((other) => Math.hypot(other.x - spot.x, other.z - spot.z) >= gap))
        spots.push(spot)
    }
    const summary = [found.length, shortDecimal(x), shortDecimal(z), meanGap(spots).toFixed(2)]
    if (spots.length < found.length) fail('commands.spreadplayers.failed.entities', ...summary)
    for (const [index, target] of found.entries()) target.teleport(spots[index])
    return translate('commands.spreadplayers.success.entities', ...summary)
  }
}
