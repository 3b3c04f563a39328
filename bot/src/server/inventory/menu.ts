/** An open window: the slots that it shows, and what the client has been told about them. */
import type { Player } from '../player/player.ts'
import { HOTBAR, MAIN, OFFHAND, range } from './inventory.ts'
import { fromNetwork, type NetworkStack, type Slots, type Stack, sameStack, toNetwork } from './stack.ts'

export interface Slot {
  items: Slots
  index: number
  /** How many of an item the slot takes, where that is less than a full stack. */
  limit?: (item: string) => number
}

/** What the client expects after its click. */
export interface Prediction {
  stateId: number
  changedSlots: { location: number; item: NetworkStack }[]
  cursorItem: NetworkStack
}

/** The `limit` of a slot into which nothing can be put. */
export const OUTPUT_ONLY = (): number => 0

/** Window slots that show `items` from `start` up to `end`. */
export function slotsOf(items: Slots, start = 0, end = items.length): Slot[] {
  return range(start, end).map((index) => ({ items, index }))
}

/** The base of every window. `sync` sends the client the slots that differ from what it last saw. */
export class Menu {
  readonly player: Player
  readonly id: number
  readonly slots: Slot[]
  /** The first slot that shows the player's own 36. */
  readonly inventoryStart: number
  /** One slot, for the stack on the cursor. */
  readonly cursor: Slots = [null]
  /** The slot whose item is made by taking it, if there is one. */
  readonly craftedSlot: number | null = null
  private seen: Slots = []
  private seenCursor: Stack | null = null
  private stateId = 0
  private outOfStep = true

  constructor(player: Player, id: number, own: Slot[]) {
    this.player = player
    this.id = id
    this.slots = [...own, ...slotsOf(player.inventory.slots, MAIN, OFFHAND)]
    this.inventoryStart = own.length
  }

  stackAt(position: number): Stack | null {
    const { items, index } = this.slots[position]
    return items[index]
  }

  /** The player's slots in the window's order: the main rows, then the hotbar. */
  protected get storage(): number[] {
    return range(this.inventoryStart, this.inventoryStart + OFFHAND - MAIN)
  }

  /** From the main rows to the hotbar, or back. */
  protected across(position: number): number[] {
    const rows = HOTBAR - MAIN
    return position < this.inventoryStart + rows ? this.storage.slice(rows) : this.storage.slice(0, rows)
  }

  /** Where a shift-click sends a stack, in order. */
  shiftTargets(position: number, _stack: Stack): number[] {
    return position < this.inventoryStart ? this.storage.reverse() : range(0, this.inventoryStart)
  }

  /** Runs after items left a slot. */
  taken(_position: number): void {}

  /** Runs after a click, once the client's prediction is known. */
  clicked(_position: number): void {}

  /** Works out the crafted slot again. */
  refresh(): void {}

  /** False once the block is gone or out of reach. */
  isUsable(): boolean {
    return true
  }

  close(): void {
    this.giveBack(this.cursor, 0)
  }

  protected giveBack(items: Slots, index: number): void {
    const stack = items[index]
    items[index] = null
    if (stack) this.player.give(stack)
  }

  expect({ stateId, changedSlots, cursorItem }: Prediction): void {
    if (stateId !== this.stateId) this.outOfStep = true
    for (const { location, item } of changedSlots) {
      if (this.slots[location]) this.seen[location] = fromNetwork(item)
    }
    this.seenCursor = fromNetwork(cursorItem)
  }

  /** A client that closes a window keeps what it last saw there of its own slots. */
  inherit(closed: Menu): void {
    for (const [index, position] of this.storage.entries()) {
      this.seen[position] = closed.seen[closed.inventoryStart + index] ?? null
    }
  }

  resendAll(): void {
    this.outOfStep = true
  }

  protected resend(position: number): void {
    this.seen[position] = { item: '', count: 0 }
  }

  /** Sends whatever the client has wrong. */
  sync(): void {
    if (this.outOfStep) {
      this.outOfStep = false
      this.seen = this.slots.map((_, position) => this.stackAt(position))
      this.seenCursor = this.cursor[0]
      this.send('window_items', { items: this.seen.map(toNetwork), carriedItem: toNetwork(this.seenCursor) })
      return
    }
    // Backwards, because clients take the crafted slot, number 0, as the sign that a click is done.
    for (let position = this.slots.length - 1; position >= 0; position--) {
      const stack = this.stackAt(position)
      if (stack === this.seen[position]) continue
      if (!sameStack(stack, this.seen[position]))
        this.send('set_slot', { slot: position, item: toNetwork(stack) })
      this.seen[position] = stack
    }
    if (!sameStack(this.cursor[0], this.seenCursor)) {
      this.seenCursor = this.cursor[0]
      this.send('set_slot', { windowId: -1, slot: -1, item: toNetwork(this.seenCursor) })
    }
  }

  private send(name: string, params: object): void {
    this.stateId = (this.stateId + 1) & 32767
    this.player.send(name, { windowId: this.id, stateId: this.stateId, ...params })
  }
}
