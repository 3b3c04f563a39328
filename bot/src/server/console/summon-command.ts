import { MOBS, registry, translate } from '../data.ts'
import { createMob } from '../entities/spawning.ts'
import type { Point } from '../world/geometry.ts'
import { type Command, type Deferred, isInsideBorder, position, resource } from './arguments.ts'
import { fail } from './reader.ts'

/** Of the NBT, `Tags`, `NoAI` and `Health` are read; the rest is accepted and ignored. */
export const summon: Command = (input) => {
  const type = resource(input, registry.entitiesByName, 'entity_type')
  const where: Deferred<Point> = input.more ? position(input) : (source) => source.position
  const nbt = input.more ? input.word() : '{}'
  if (!nbt.startsWith('{')) input.reject('parsing.expected', '{')
  return (source) => {
    const at = where(source)
    if (!isInsideBorder(at)) fail('commands.summon.invalidPosition')
    if (!(type in MOBS)) fail('commands.summon.failed')
    const mob = createMob(source.game, type, at)
    mob.hasAi = !/\bNoAI: ?(1|true)/.test(nbt)
    mob.health = Math.min(mob.maxHealth, Number(/\bHealth: ?(\d+(\.\d+)?)/.exec(nbt)?.[1] ?? Infinity))
    mob.tags.push(...(/\bTags: ?\[(.*?)\]/.exec(nbt)?.[1].match(/[\w.+-]+/g) ?? []))
    source.game.add(mob)
    return translate('commands.summon.success', mob.name)
  }
}
