import type { Player } from '../player/player.ts'
import { Random } from '../random.ts'
import { rollLoot } from '../terrain/loot.ts'
import { keyOf, type Point } from '../world/geometry.ts'
import type { Container } from './containers.ts'
import { range } from './inventory.ts'
import { Menu, slotsOf } from './menu.ts'
import { insertStack, type Slots, type Stack } from './stack.ts'

const SIZE = 27

/** The items of a chest or barrel. Its loot is rolled from the seed and its position when it is first opened. */
export class Chest implements Container {
  readonly cell: Point
  /** The loot table, until the chest is first opened or broken. */
  loot: string | undefined
  private readonly items: Slots = Array(SIZE).fill(null)
  private readonly seed: number

  constructor(cell: Point, seed: number, loot?: string) {
    this.cell = cell
    this.seed = seed
    this.loot = loot
  }

  open(): Slots {
    if (this.loot) {
      const random = new Random(this.seed, this.cell.x, this.cell.y, this.cell.z)
      const free = range(0, SIZE)
      for (const stack of rollLoot(this.loot, random.next)) {
        let rest: Stack | null = stack.count > 0 ? stack : null
        while (rest && free.length > 0) {
          rest = insertStack(rest, this.items, free.splice(random.integer(0, free.length - 1), 1)[0])
        }
      }
      this.loot = undefined
    }
    return this.items
  }
}

/** The window of a block that holds items. */
export class ContainerMenu extends Menu {
  private readonly container: Container
  private readonly key: string

  constructor(player: Player, id: number, container: Container) {
    super(player, id, slotsOf(container.open()))
    this.container = container
    this.key = keyOf(container.cell)
  }

  override isUsable(): boolean {
    const { player, container } = this
    return player.game.containers.get(this.key) === container && player.isNear(container.cell)
  }
}
