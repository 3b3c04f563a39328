/** Where mobs come from: animals with their chunk, and monsters at night. */
import { MIN_Y } from '../../rules/constants.ts'
import { MOBS, registry } from '../data.ts'
import type { Game } from '../game.ts'
import type { Player } from '../player/player.ts'
import { Random } from '../random.ts'
import { BLOCKS, isOpaque, nameOf, SHAPES, WET } from '../world/blocks.ts'
import { distance, offset, type Point } from '../world/geometry.ts'
import { type Chunk, chunkKey, type World } from '../world/world.ts'
import { Animal } from './animal.ts'
import { Mob } from './mob.ts'
import { Monster, Skeleton, Zombie } from './monsters.ts'

/** The times of day between which the open ground is dark enough. */
const [DUSK, DAWN] = [13188, 22812]
const ATTEMPT_INTERVAL = 100
const MONSTERS_PER_PLAYER = 8
const [MIN_SPAWN_RANGE, MAX_SPAWN_RANGE, DESPAWN_RANGE] = [24, 44, 64]
const MAX_LIGHT = 15
const SAFE_BIOMES = ['mushroom_fields', 'deep_dark'].map((name) => registry.biomesByName[name].id)

/** Makes a mob of a type in `mobs.json`. The caller adds it to the game. */
export function createMob(game: Game, type: string, at: Point): Mob {
  if (!MOBS[type].hostile) return new Animal(game, type, at)
  return type === 'skeleton' ? new Skeleton(game, type, at) : new Zombie(game, type, at)
}

/** Whether a torch or the like shines on a cell. Walls are ignored. */
function isLit(world: World, { x, y, z }: Point): boolean {
  for (let dx = 1 - MAX_LIGHT; dx < MAX_LIGHT; dx++) {
    for (let dz = 1 - MAX_LIGHT; dz < MAX_LIGHT; dz++) {
      for (let dy = -2; dy <= 4; dy++) {
        const steps = Math.abs(dx) + Math.abs(dy) + Math.abs(dz)
        if (steps < MAX_LIGHT && BLOCKS[world.get(x + dx, y + dy, z + dz)].emitLight > steps) return true
      }
    }
  }
  return false
}

/** The dark, dry ground of a column, also under trees. */
function darkGround(world: World, x: number, z: number): Point | undefined {
  const isFree = (state: number) => SHAPES[state].length === 0 && !WET[state] && nameOf(state) !== 'lava'
  let y = world.surface(x, z)
  while (y > MIN_Y && (isFree(world.get(x, y - 1, z)) || nameOf(world.get(x, y - 1, z)).endsWith('_leaves')))
    y--
  if (!isOpaque(world.get(x, y - 1, z)) || !isFree(world.get(x, y, z)) || !isFree(world.get(x, y + 1, z)))
    return
  const biome = world.chunk(x >> 4, z >> 4).biomes[
    (((y - MIN_Y) >> 2) << 4) | (((z & 15) >> 2) << 2) | ((x & 15) >> 2)
  ]
  return SAFE_BIOMES.includes(biome) || isLit(world, { x, y, z }) ? undefined : { x: x + 0.5, y, z: z + 0.5 }
}

/** Adds each chunk's animals, spawns monsters near players at night, and despawns the distant ones. */
export class Spawner {
  private readonly game: Game
  private readonly random: Random
  private readonly populated = new Set<number>()

  constructor(game: Game) {
    this.game = game
    this.random = new Random(game.seed, 0)
  }

  /** Adds a chunk's animals when a player first sees it, so that console queries change nothing. */
  populate(chunk: Chunk): void {
    const key = chunkKey(chunk.x, chunk.z)
    if (this.populated.has(key)) return
    this.populated.add(key)
    for (const mob of chunk.mobs) this.game.add(createMob(this.game, mob.type, offset(mob, 0.5, 0, 0.5)))
  }

  tick(): void {
    const { game } = this
    if (game.age % ATTEMPT_INTERVAL !== 0) return
    for (const entity of game.entities.values()) {
      if (entity instanceof Mob && entity.viewers.size === 0 && !entity.alive) game.remove(entity)
      if (entity instanceof Monster && this.shouldDespawn(entity)) game.remove(entity)
    }
    const monsters = [...game.entities.values()].filter((entity) => entity instanceof Monster)
    const dark = game.timeOfDay >= DUSK && game.timeOfDay <= DAWN
    if (!dark || !game.rules.doMobSpawning || game.difficulty === 'peaceful') return
    for (const player of game.players) {
      const near = monsters.filter((monster) => distance(monster, player) <= DESPAWN_RANGE)
      if (near.length < MONSTERS_PER_PLAYER) this.spawnNear(player)
    }
  }

  private shouldDespawn(monster: Monster): boolean {
    return (
      this.game.difficulty === 'peaceful' || (monster.natural && this.gapToPlayers(monster) > DESPAWN_RANGE)
    )
  }

  private gapToPlayers(point: Point): number {
    return Math.min(...this.game.players.map((player) => distance(player, point)))
  }

  private spawnNear(player: Player): void {
    const { game, random } = this
    const angle = random.within(Math.PI)
    const radius = random.integer(MIN_SPAWN_RANGE, MAX_SPAWN_RANGE)
    const [x, z] = [player.x + Math.cos(angle) * radius, player.z + Math.sin(angle) * radius].map(Math.floor)
    const at = darkGround(game.world, x, z)
    if (!at || this.gapToPlayers(at) < MIN_SPAWN_RANGE || distance(at, player) > DESPAWN_RANGE) return
    const monster = random.chance(0.5) ? new Zombie(game, 'zombie', at) : new Skeleton(game, 'skeleton', at)
    monster.natural = true
    game.add(monster)
  }
}
