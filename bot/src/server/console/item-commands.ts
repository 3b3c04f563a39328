import { MAX_STACK_SIZE } from '../../rules/constants.ts'
import { ARMOR_SLOTS } from '../../rules/equipment.ts'
import { translate } from '../data.ts'
import { containerAt } from '../inventory/containers.ts'
import { HOTBAR, MAIN, OFFHAND, range } from '../inventory/inventory.ts'
import { type Slots, type Stack, stackLimit, take } from '../inventory/stack.ts'
import type { Player } from '../player/player.ts'
import { type Command, item, itemLabel, loadedCell, targetMessage } from './arguments.ts'
import { fail, type Reader } from './reader.ts'
import { players } from './selectors.ts'

const MAX_STACKS_GIVEN = 100
const MAIN_HAND = -1

const PLAYER_SLOTS = new Map<string, number>([
  ['weapon', MAIN_HAND],
  ['weapon.mainhand', MAIN_HAND],
  ['weapon.offhand', OFFHAND],
  ...Object.entries(ARMOR_SLOTS).map(([part, index]) => [`armor.${part}`, index] as const),
  ...range(0, 9).map((index) => [`hotbar.${index}`, HOTBAR + index] as const),
  ...range(0, 27).map((index) => [`inventory.${index}`, MAIN + index] as const),
])

const give: Command = (input) => {
  const [targets, stack] = [players(input), item(input)]
  const count = input.more ? input.integer(1) : 1
  const limit = stackLimit(stack.item)
  const label = itemLabel(stack.item)
  return (source) => {
    const found = targets(source)
    if (count > limit * MAX_STACKS_GIVEN)
      fail('commands.give.failed.toomanyitems', limit * MAX_STACKS_GIVEN, label)
    for (const player of stack.item === 'air' ? [] : found) {
      for (let left = count; left > 0; left -= limit) player.give({ ...stack, count: Math.min(left, limit) })
    }
    return targetMessage('commands.give.success', found, count, label)
  }
}

/** A `max` of 0 only counts. */
function clearItems(player: Player, name: string | undefined, max: number): number {
  const { slots } = player.inventory
  const order = [...range(HOTBAR, OFFHAND), ...range(MAIN, HOTBAR), ...range(1, MAIN).reverse(), OFFHAND]
  const places: [Slots, number][] = [
    ...order.map((index): [Slots, number] => [slots, index]),
    [player.menu.cursor, 0],
  ]
  let total = 0
  for (const [items, index] of places) {
    const stack = items[index]
    if (!stack || (name && stack.item !== name)) continue
    total += max === 0 ? stack.count : (take(items, index, max - total)?.count ?? 0)
  }
  player.inventoryMenu.refresh()
  return total
}

const clear: Command = (input) => {
  const targets = players(input)
  const name = input.more ? item(input).item : undefined
  const max = input.more ? input.integer(0) : Infinity
  return (source) => {
    const found = targets(source)
    const total = found.reduce((sum, player) => sum + clearItems(player, name, max), 0)
    if (total === 0) return targetMessage('clear.failed', found)
    return targetMessage(max === 0 ? 'commands.clear.test' : 'commands.clear.success', found, total)
  }
}

function replacement(input: Reader): { stack: Stack | null; label: string } {
  input.oneOf('with')
  const one = item(input)
  const count = input.more ? input.integer(1, MAX_STACK_SIZE) : 1
  if (count > stackLimit(one.item))
    fail('arguments.item.overstacked', `minecraft:${one.item}`, stackLimit(one.item))
  return { stack: one.item === 'air' ? null : { ...one, count }, label: itemLabel(one.item) }
}

const replaceInBlock: Command = (input) => {
  const [where, slot] = [loadedCell(input), input.word()]
  const index = Number(/^container\.(\d\d?)$/.exec(slot)?.[1] ?? fail('slot.unknown', slot))
  const { stack, label } = replacement(input)
  return (source) => {
    const cell = where(source)
    const items = containerAt(source.game, cell)?.open()
    if (!items) fail('commands.item.target.not_a_container', cell.x, cell.y, cell.z)
    if (index >= items.length) fail('commands.item.target.no_such_slot', index)
    items[index] = stack
    return translate('commands.item.block.set.success', cell.x, cell.y, cell.z, label)
  }
}

const replaceOnPlayer: Command = (input) => {
  const [targets, slot] = [players(input), input.word()]
  const index = PLAYER_SLOTS.get(slot) ?? fail('slot.unknown', slot)
  const { stack, label } = replacement(input)
  return (source) => {
    const found = targets(source)
    for (const { inventory } of found)
      inventory.slots[index === MAIN_HAND ? inventory.heldSlot : index] = stack
    return found.length === 1
      ? translate('commands.item.entity.set.success.single', found[0].name, label)
      : translate('commands.item.entity.set.success.multiple', found.length, label)
  }
}

const replace: Command = (input) => {
  input.oneOf('replace')
  return input.branch({ entity: replaceOnPlayer, block: replaceInBlock })(input)
}

export const ITEM_COMMANDS = { give, clear, item: replace }
