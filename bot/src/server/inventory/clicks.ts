/** What a click in a window does. The server works it out itself; the client's prediction is only compared. */
import { HOTBAR, OFFHAND } from './inventory.ts'
import type { Menu, Prediction } from './menu.ts'
import { insertStack, type Stack, sameKind, stackLimit, take, withCount } from './stack.ts'

export interface Click extends Prediction {
  windowId: number
  slot: number
  mouseButton: number
  mode: number
}

const [PICK_UP, SHIFT, SWAP, THROW] = [0, 1, 2, 4]
const OUTSIDE = -999
const OFFHAND_KEY = 40

function limitOf(menu: Menu, position: number, item: string): number {
  return Math.min(menu.slots[position].limit?.(item) ?? Infinity, stackLimit(item))
}

/** Returns what did not fit. */
function put(menu: Menu, position: number, stack: Stack): Stack | null {
  const { items, index } = menu.slots[position]
  return insertStack(stack, items, index, limitOf(menu, position, stack.item))
}

/** A crafted stack comes out whole, whatever was asked for. */
function remove(menu: Menu, position: number, count: number): Stack | null {
  const { items, index } = menu.slots[position]
  const stack = take(items, index, position === menu.craftedSlot ? Infinity : count)
  if (stack) menu.taken(position)
  return stack
}

function pickUp(menu: Menu, position: number, whole: boolean): void {
  const present = menu.stackAt(position)
  const carried = menu.cursor[0]
  if (!carried) {
    if (present) menu.cursor[0] = remove(menu, position, whole ? present.count : Math.ceil(present.count / 2))
    return
  }
  const limit = limitOf(menu, position, carried.item)
  if (present && !sameKind(present, carried)) {
    if (carried.count > limit) return
    menu.cursor[0] = remove(menu, position, present.count)
    put(menu, position, carried)
  } else if (limit > 0) {
    const offered = whole ? carried.count : 1
    const rest = put(menu, position, { ...carried, count: offered })
    menu.cursor[0] = withCount(carried, carried.count - offered + (rest?.count ?? 0))
  } else if (present && carried.count + present.count <= stackLimit(carried.item)) {
    remove(menu, position, present.count)
    menu.cursor[0] = withCount(carried, carried.count + present.count)
  }
}

function shift(menu: Menu, position: number): void {
  const first = menu.stackAt(position)
  for (let stack = first; stack && stack.item === first?.item; stack = menu.stackAt(position)) {
    const targets = menu.shiftTargets(position, stack)
    let rest: Stack | null = stack
    for (const target of targets) if (rest && menu.stackAt(target)) rest = put(menu, target, rest)
    for (const target of targets) if (rest) rest = put(menu, target, rest)
    if (rest?.count === stack.count) return
    remove(menu, position, stack.count - (rest?.count ?? 0))
    if (rest && position === menu.craftedSlot) menu.player.toss(rest)
  }
}

function swap(menu: Menu, position: number, key: number): void {
  if (key !== OFFHAND_KEY && (key < 0 || key > 8)) return
  const { slots } = menu.player.inventory
  const index = key === OFFHAND_KEY ? OFFHAND : HOTBAR + key
  const offered = slots[index]
  if (offered === menu.stackAt(position)) return
  if (offered && offered.count > limitOf(menu, position, offered.item)) return
  slots[index] = remove(menu, position, Infinity)
  if (offered) put(menu, position, offered)
}

/** Other modes (dragging, double clicks) change nothing, and the client is corrected. */
export function click(menu: Menu, packet: Click): void {
  const { slot, mouseButton, mode } = packet
  let thrown: Stack | null = null
  if (slot === OUTSIDE && mode === PICK_UP) {
    thrown = take(menu.cursor, 0, mouseButton === 0 ? Infinity : 1)
  } else if (menu.slots[slot]) {
    if (mode === PICK_UP) pickUp(menu, slot, mouseButton === 0)
    if (mode === SHIFT) shift(menu, slot)
    if (mode === SWAP) swap(menu, slot, mouseButton)
    if (mode === THROW && !menu.cursor[0]) thrown = remove(menu, slot, mouseButton === 0 ? 1 : Infinity)
  }
  if (thrown) menu.player.toss(thrown)
  menu.expect(packet)
  menu.clicked(slot)
}
