/** What the surroundings do to a living entity: falls, water, fire, thorns and walls. */
import { MIN_Y } from '../../rules/constants.ts'
import { AIR, isOpaque, nameOf, propertiesOf, WET } from '../world/blocks.ts'
import { grow, offset, type Point } from '../world/geometry.ts'
import { type Living, MAX_AIR } from './living.ts'
import { pressPlate } from './tnt.ts'

const SAFE_FALL = 3
const BREAKS_FALL = new Set(['ladder', 'vine', 'cobweb', 'scaffolding', 'powder_snow', 'lava'])
/** The share of fall damage that is left after landing on a soft block. */
const FALL_DAMAGE_SHARE: Record<string, number | undefined> = {
  hay_block: 0.2,
  honey_block: 0.2,
  slime_block: 0,
}

/** Call after each move, with the height gained. */
export function trackFall(entity: Living, rise: number): void {
  const { world } = entity.game
  const feet = world.at(entity)
  if (WET[feet] || BREAKS_FALL.has(nameOf(feet))) {
    entity.fallDistance = 0
    return
  }
  if (rise < 0) entity.fallDistance -= rise
  if (!entity.onGround) return
  const excess = Math.fround(entity.fallDistance) - SAFE_FALL
  entity.fallDistance = 0
  if (excess <= 0) return
  const share = FALL_DAMAGE_SHARE[nameOf(world.at(offset(entity, 0, -0.2, 0)))] ?? 1
  entity.hurt(Math.ceil(excess * share), 'fall')
}

function touch(entity: Living, state: number, cell: Point): void {
  const name = nameOf(state)
  if (name === 'lava') {
    entity.setFire(Math.max(entity.fireTicks, 300))
    entity.hurt(4, 'lava')
  } else if (name === 'fire' || name === 'soul_fire') {
    entity.setFire(Math.max(entity.fireTicks, 160))
    entity.hurt(name === 'fire' ? 1 : 2, 'in_fire')
  } else if (name === 'cactus') {
    entity.hurt(1, 'cactus')
  } else if (name === 'sweet_berry_bush' && entity.moved && propertiesOf(state).age !== '0') {
    entity.hurt(1, 'sweet_berry_bush')
  } else if (name.endsWith('_pressure_plate') && entity.y - cell.y < 0.25) {
    pressPlate(entity.game, cell)
  } else if (WET[state]) {
    entity.setFire(0)
  }
}

function isInRain(entity: Living): boolean {
  const { weather, world } = entity.game
  return weather !== 'clear' && world.surface(Math.floor(entity.x), Math.floor(entity.z)) <= entity.y + 1
}

/** Applies one tick of lava, fire, thorns, pressure plates, suffocation and the void. */
export function applyHazards(entity: Living): void {
  const { world } = entity.game
  const box = grow(entity.box, -0.001)
  for (let x = Math.floor(box[0]); x < box[3]; x++) {
    for (let z = Math.floor(box[2]); z < box[5]; z++) {
      for (let y = Math.floor(box[1]); y < box[4]; y++) {
        const state = world.get(x, y, z)
        if (state !== AIR) touch(entity, state, { x, y, z })
      }
    }
  }
  if (entity.fireTicks > 0) {
    if (entity.fireTicks % 20 === 0) entity.hurt(1, 'on_fire')
    entity.setFire(isInRain(entity) ? 0 : entity.fireTicks - 1)
  }
  if (isOpaque(world.at(entity.eyes))) entity.hurt(1, 'in_wall')
  if (entity.y < MIN_Y - 64) entity.hurt(4, 'out_of_world')
}

/** Only players breathe: mobs swim up. */
export function breathe(entity: Living): void {
  if (!WET[entity.game.world.at(entity.eyes)]) {
    entity.air = Math.min(MAX_AIR, entity.air + 4)
  } else if (--entity.air <= -20) {
    entity.air = 0
    entity.hurt(2, 'drown')
  }
}
