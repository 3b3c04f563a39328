import { chooseTool, dig, diggable } from '../actions/digging.ts'
import { collectDrops, dropsDuring } from '../actions/drops.ts'
import { countItems, gainsSince, listCounts, requireRoom } from '../actions/inventory.ts'
import { centre, label, type Point } from '../geometry.ts'
import { inReachOfBlock } from '../navigation/goals.ts'
import { travel } from '../navigation/travel.ts'
import { attempt, Failure, type Report } from '../outcome.ts'
import type { BlockKind } from '../perception/block-kinds.ts'
import type { RadarHit } from '../perception/radar.ts'
import type { Player } from '../player.ts'
import { namedBlock, noneInRange, type Place } from './locate.ts'

const MAX_CANDIDATES = 24
const MAX_TARGETS = 3

function requireTool({ bot }: Player, kind: BlockKind): void {
  if (!diggable(kind)) throw new Failure('not_possible', `${kind.name} cannot be mined.`)
  // A trap or a web is worth breaking without its drop.
  if (chooseTool(bot, kind).harvests || kind.harmful) return
  const tools = Object.keys(kind.block.harvestTools ?? {}).map((id) => bot.registry.items[Number(id)].name)
  throw new Failure('wrong_tool', `${kind.name} drops nothing without one of: ${tools.join(', ')}.`, {
    missing: tools,
  })
}

/** Nearest first, allowing for what is buried, high up or under water. Lava would burn the drop. */
function candidates({ blocks, radar, feet }: Player, name: string): RadarHit[] {
  const effort = (hit: RadarHit) =>
    hit.distance +
    (blocks.exposed(hit) ? 0 : 3) +
    3 * Math.max(0, hit.y - Math.max(feet.y, blocks.top(hit.x, hit.z)) - 3) +
    (blocks.around(hit).some((kind) => kind.water) ? 8 : 0)
  return radar
    .scan({
      from: feet,
      count: MAX_CANDIDATES,
      wanted: (kind) => kind.name === name && kind.ripe,
      accept: (hit) => !blocks.around(hit).some((kind) => kind.lava),
    })
    .map((hit) => ({ hit, effort: effort(hit) }))
    .sort((a, b) => a.effort - b.effort)
    .map(({ hit }) => hit)
}

async function reachOne(player: Player, targets: Point[]): Promise<Point> {
  const last = targets[targets.length - 1]
  for (const target of targets.slice(0, -1)) {
    if (await attempt(travel(player, inReachOfBlock(player.blocks, target)), 'no_path')) return target
  }
  await travel(player, inReachOfBlock(player.blocks, last))
  return last
}

/** Walks to the block at the given place, or the easiest one to reach, breaks it and collects its drop. */
export async function mineBlock(player: Player, args: { block_type: string } & Place): Promise<Report> {
  const { bot, blocks } = player
  const name = args.block_type
  const { defaultState, drops: usualDrops } = bot.registry.blocksByName[name]
  const kind = blocks.kindOf(defaultState)
  const named = namedBlock(player, args, name)
  requireTool(player, kind)
  for (const drop of usualDrops.map((id) => bot.registry.items[id as number].name)) {
    requireRoom(bot, drop)
    player.reserved[drop] = Infinity
  }
  const targets = named ? [named] : candidates(player, name).slice(0, MAX_TARGETS)
  if (targets.length === 0) throw noneInRange(name)

  const before = countItems(bot)
  const { x, y, z } = await reachOne(player, targets)
  const target = { x, y, z }
  if (blocks.of(target).name !== name)
    throw new Failure('target_gone', `The ${name} at ${label(target)} is gone.`)
  if (!chooseTool(bot, kind).harvests && !kind.harmful) {
    throw new Failure('interrupted', `The tool for ${name} wore out on the way to ${label(target)}.`)
  }
  const drops = await dropsDuring(player, () => dig(player, target).then(() => centre(target)))
  await collectDrops(player, drops)

  const gained = gainsSince(bot, before)
  const message = `Broke ${name} at ${label(target)}. Gained ${listCounts(gained)}.`
  if (drops.length > 0 && drops.every((drop) => drop.isValid)) {
    throw new Failure('drop_lost', `${message} Its drop could not be reached.`, { at: target, gained })
  }
  return { message, data: { at: target, gained } }
}
