import type { Game } from '../game.ts'
import { firstHit, lineEntry } from '../world/collision.ts'
import { grow, offset, type Point } from '../world/geometry.ts'
import { Entity } from './entity.ts'
import type { Living } from './living.ts'

const GRAVITY = 0.05
const DRAG = 0.99
const LIFETIME = 100

/** A skeleton's arrow. It hits only players, and vanishes where it lands. */
export class Arrow extends Entity {
  private readonly shooter: Living
  private readonly damagePerSpeed: number
  private age = 0

  constructor(game: Game, at: Point, shooter: Living, damagePerSpeed: number) {
    super(game, 'arrow', at)
    this.shooter = shooter
    this.damagePerSpeed = damagePerSpeed
  }

  tick(): void {
    const { game, velocity } = this
    const to = offset(this, velocity.x, velocity.y, velocity.z)
    const wall = firstHit(game.world, this, to)
    const victim = game.players.find(
      (player) => player.alive && lineEntry(this, to, grow(player.box, 0.3)) < wall,
    )
    const speed = Math.hypot(velocity.x, velocity.y, velocity.z)
    victim?.hurt(Math.ceil(speed * this.damagePerSpeed), 'arrow', this.shooter)
    if (victim || wall <= 1 || ++this.age > LIFETIME) {
      this.kill()
      return
    }
    this.moveTo(to.x, to.y, to.z)
    velocity.x *= DRAG
    velocity.y = velocity.y * DRAG - GRAVITY
    velocity.z *= DRAG
  }
}
