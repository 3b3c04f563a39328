/** Vanilla's damage types, from the registry that clients get at login. */
import nbt from 'prismarine-nbt'
import { registry, translate } from '../data.ts'
import { withoutNamespace } from '../ids.ts'

export interface DamageType {
  id: number
  name: string
  messageId: string
  exhaustion: number
  /** Difficulty changes it even when no mob caused it. */
  alwaysScaled: boolean
  ignoresArmor: boolean
  /** Nothing protects from it, not even having just spawned. */
  bypassesInvulnerability: boolean
}

interface Entry {
  id: number
  name: string
  element: { message_id: string; exhaustion: number; scaling: string }
}

const BYPASSES_INVULNERABILITY = ['out_of_world', 'generic_kill']
const IGNORES_ARMOR = [
  ...BYPASSES_INVULNERABILITY,
  ...'on_fire in_wall cramming drown fly_into_wall generic wither dragon_breath starve fall'.split(' '),
  ...'freeze stalagmite magic indirect_magic sonic_boom outside_border'.split(' '),
]

const { dimensionCodec } = registry.loginPacket as unknown as { dimensionCodec: nbt.NBT }
const entries: Entry[] = nbt.simplify(dimensionCodec)['minecraft:damage_type'].value

export const DAMAGE_TYPES: Record<string, DamageType> = Object.fromEntries(
  entries.map(({ id, name: fullName, element }) => {
    const name = withoutNamespace(fullName)
    const type = {
      id,
      name,
      messageId: element.message_id,
      exhaustion: element.exhaustion,
      alwaysScaled: element.scaling === 'always',
      ignoresArmor: IGNORES_ARMOR.includes(name),
      bypassesInvulnerability: BYPASSES_INVULNERABILITY.includes(name),
    }
    return [name, type]
  }),
)

/** The damage that gets through armour, by vanilla's formula. */
export function reduceByArmor(amount: number, points: number, toughness: number): number {
  const effective = Math.min(20, Math.max(points / 5, points - amount / (2 + toughness / 4)))
  return amount * (1 - effective / 25)
}

/** Vanilla's chat line for a death, or the generic one if that line needs an attacker and there is none. */
export function deathMessage(victim: string, type: DamageType, attacker?: string): string {
  const key = `death.attack.${type.messageId}`
  const namesAttacker = registry.language[key]?.includes('%2$s')
  const fits = key in registry.language && (attacker !== undefined || !namesAttacker)
  return translate(fits ? key : 'death.attack.generic', victim, attacker ?? '')
}
