/** The food bar, with vanilla's rules for exhaustion, regeneration and starving. */
import { MAX_FOOD, MIN_FOOD_TO_HEAL, STARTING_SATURATION } from '../../rules/constants.ts'
import type { Player } from './player.ts'

/** Starving stops at this health. */
const STARVATION_FLOOR = { peaceful: 10, easy: 10, normal: 1, hard: 0 }

/** One player's food, saturation and exhaustion. */
export class Hunger {
  food = MAX_FOOD
  saturation = STARTING_SATURATION
  exhaustion = 0
  private timer = 0

  exhaust(amount: number): void {
    this.exhaustion = Math.min(40, this.exhaustion + amount)
  }

  feed(food: number, saturation: number): void {
    this.food = Math.min(MAX_FOOD, this.food + food)
    this.saturation = Math.min(this.food, this.saturation + saturation)
  }

  tick(player: Player): void {
    const { difficulty, rules, age } = player.game
    if (this.exhaustion > 4) {
      this.exhaustion -= 4
      if (this.saturation > 0) this.saturation = Math.max(0, this.saturation - 1)
      else if (difficulty !== 'peaceful') this.food = Math.max(0, this.food - 1)
    }
    if (difficulty === 'peaceful' && rules.naturalRegeneration) {
      if (age % 20 === 0) player.heal(1)
      if (age % 10 === 0) this.feed(1, 0)
    }
    const healing = rules.naturalRegeneration && player.health < player.maxHealth
    if (healing && this.food === MAX_FOOD && this.saturation > 0) {
      if (this.every(10)) this.regenerate(player, Math.min(this.saturation, 6))
    } else if (healing && this.food >= MIN_FOOD_TO_HEAL) {
      if (this.every(80)) this.regenerate(player, 6)
    } else if (this.food === 0) {
      if (this.every(80) && player.health > STARVATION_FLOOR[difficulty]) player.hurt(1, 'starve')
    } else {
      this.timer = 0
    }
  }

  private every(ticks: number): boolean {
    if (++this.timer < ticks) return false
    this.timer = 0
    return true
  }

  private regenerate(player: Player, cost: number): void {
    player.heal(cost / 6)
    this.exhaust(cost)
  }
}
