/** The windows with a crafting grid: the player's own and the table's. */
import { ARMOR, ARMOR_SLOTS } from '../../rules/equipment.ts'
import type { Player } from '../player/player.ts'
import { nameOf } from '../world/blocks.ts'
import type { Point } from '../world/geometry.ts'
import { OFFHAND, range } from './inventory.ts'
import { Menu, OUTPUT_ONLY, type Slot, slotsOf } from './menu.ts'
import { matchRecipe, REMAINDERS } from './recipes.ts'
import { type Slots, type Stack, take } from './stack.ts'

class CraftingMenu extends Menu {
  override readonly craftedSlot = 0
  protected readonly grid: number[]
  /** The result, then the grid. */
  private readonly items: Slots

  constructor(player: Player, id: number, items: Slots, cells: number, more: Slot[] = []) {
    super(player, id, [{ items, index: 0, limit: OUTPUT_ONLY }, ...slotsOf(items, 1, cells + 1), ...more])
    this.items = items
    this.grid = range(1, cells + 1)
  }

  override shiftTargets(position: number, _stack: Stack): number[] {
    if (position === 0) return this.storage.reverse()
    return this.storage.includes(position) ? this.across(position) : this.storage
  }

  override taken(position: number): void {
    if (position !== 0) return
    for (const cell of this.grid) {
      const leftover = REMAINDERS[take(this.items, cell, 1)?.item ?? '']
      if (!leftover) continue
      if (this.items[cell]) this.player.give({ item: leftover, count: 1 })
      else this.items[cell] = { item: leftover, count: 1 }
    }
    this.refresh()
  }

  override clicked(position: number): void {
    this.refresh()
    if (position === 0 || this.grid.includes(position)) this.resend(0)
  }

  override refresh(): void {
    this.items[0] = matchRecipe(this.grid.map((cell) => this.items[cell]?.item ?? null))
  }

  override close(): void {
    super.close()
    for (const cell of this.grid) this.giveBack(this.items, cell)
    this.refresh()
  }
}

/** The player's own window, number 0: a 2×2 grid, armour, storage and the off hand. */
export class InventoryMenu extends CraftingMenu {
  constructor(player: Player) {
    const items = player.inventory.slots
    const armor = Object.entries(ARMOR_SLOTS).map(([part, index]) => ({
      items,
      index,
      limit: (item: string) => Number(ARMOR[item]?.slot === part),
    }))
    super(player, 0, items, 4, armor)
    this.slots.push({ items, index: OFFHAND })
  }

  override shiftTargets(position: number, stack: Stack): number[] {
    const part = ARMOR[stack.item]?.slot
    const wearable = part && position >= this.inventoryStart && !this.stackAt(ARMOR_SLOTS[part])
    return wearable ? [ARMOR_SLOTS[part]] : super.shiftTargets(position, stack)
  }
}

/** A crafting table's window, with its 3×3 grid. */
export class TableMenu extends CraftingMenu {
  private readonly cell: Point

  constructor(player: Player, id: number, cell: Point) {
    super(player, id, Array(10).fill(null), 9)
    this.cell = cell
  }

  override shiftTargets(position: number, stack: Stack): number[] {
    const elsewhere = super.shiftTargets(position, stack)
    const gridHasRoom = this.grid.some((cell) => !this.stackAt(cell))
    return position >= this.inventoryStart && gridHasRoom ? this.grid : elsewhere
  }

  override isUsable(): boolean {
    return nameOf(this.player.game.world.at(this.cell)) === 'crafting_table' && this.player.isNear(this.cell)
  }
}
