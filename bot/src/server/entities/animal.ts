import type { Stack } from '../inventory/stack.ts'
import type { Player } from '../player/player.ts'
import type { Metadata } from './entity.ts'
import { popItem } from './item-drop.ts'
import { Mob } from './mob.ts'

const PANIC_TICKS = 100
const PANIC_SPEED_FACTOR: Record<string, number | undefined> = { cow: 2, mooshroom: 2, chicken: 1.4 }
/** What an animal fills a vessel with. */
const FILLS: Record<string, Record<string, string | undefined> | undefined> = {
  cow: { bucket: 'milk_bucket' },
  mooshroom: { bucket: 'milk_bucket', bowl: 'mushroom_stew' },
}
const WOOL = 'white_wool'

/** A passive mob. It strolls, flees when hurt, and may be milked or sheared. */
export class Animal extends Mob {
  private panicUntil = 0
  private sheared = false

  override interact(player: Player, slot: number): void {
    const item = player.inventory.slots[slot]?.item ?? ''
    const filled = FILLS[this.kind.name]?.[item]
    if (filled) player.exchange(slot, filled)
    if (item !== 'shears' || this.kind.name !== 'sheep' || this.sheared) return
    this.sheared = true
    this.publishMetadata()
    popItem(this.game, this.eyes, { item: WOOL, count: this.random.integer(1, 3) })
    player.inventory.wear(slot, 1)
  }

  protected tickAi(): void {
    if (this.game.age >= this.panicUntil) this.stroll(this.kind.name === 'rabbit' ? 0.6 : 1)
    else if (this.path.length === 0 && this.onGround) this.roam(5, PANIC_SPEED_FACTOR[this.kind.name] ?? 1.25)
  }

  protected override wasHurt(): void {
    super.wasHurt()
    this.panicUntil = this.game.age + PANIC_TICKS
    this.path = []
  }

  protected override loot(): Stack[] {
    return super.loot().filter(({ item }) => !this.sheared || item !== WOOL)
  }

  protected override metadata(): Metadata[] {
    const wool = { key: 17, type: 'byte', value: this.sheared ? 0x10 : 0 }
    return this.kind.name === 'sheep' ? [...super.metadata(), wool] : super.metadata()
  }
}
