/** Corrects minecraft-data for versions after 1.20.1, and gives what was renamed its 1.20.1 name back. */

import minecraftData from 'minecraft-data'
import { GAME_VERSION } from '../rules/constants.ts'
import { readRules } from '../rules/data.ts'

type GameData = ReturnType<typeof minecraftData>
type Protocol = { play: { toClient: { types: Record<string, [string, { name: string; type: unknown }[]]> } } }

const RENAMED = readRules<Record<string, { to: string }>>('renamed')
const corrected = new Set([GAME_VERSION])

function restoreNames(byName: Record<string, { name: string }>): void {
  for (const [name, { to }] of Object.entries(RENAMED)) {
    if (!(to in byName)) continue
    byName[to].name = name
    byName[name] = byName[to]
  }
}

function correctDigSpeeds({ blocksArray, materials }: GameData): void {
  for (const block of blocksArray) {
    // From 1.20.5 a block that needs more than a wooden pickaxe is listed as if no pickaxe were faster at it.
    if (block.material?.startsWith('incorrect_for_')) block.material = 'mineable/pickaxe'
  }
  // In 1.21.4 a mixed material, such as a melon's, has every axe as slow as the hand.
  for (const [name, speeds] of Object.entries(materials)) {
    if (name.includes(';mineable/axe')) Object.assign(speeds, materials['mineable/axe'])
  }
}

/** Each version lists what one roll of the loot table gave: gravel may drop flint, and a stem air. */
function correctDrops({ blocksByName, itemsByName }: GameData): void {
  const known = minecraftData(GAME_VERSION)
  for (const { name, drops } of known.blocksArray) {
    blocksByName[name].drops = drops.map((id) => itemsByName[known.items[id as number].name].id)
  }
}

/** 1.21.3 lists the push of an explosion as floats. It is doubles, and read as floats it hurls the bot away. */
function correctExplosions(data: GameData): void {
  const [, fields] = (data.protocol as Protocol).play.toClient.types.packet_explosion
  const knockback = fields.find(({ name }) => name === 'playerKnockback')
  if (knockback) knockback.type = ['option', 'vec3f64']
}

/** Call it before a bot of this version is made. */
export function correctGameData(version: string): void {
  if (corrected.has(version)) return
  const data = minecraftData(version)
  restoreNames(data.blocksByName)
  restoreNames(data.itemsByName)
  correctDigSpeeds(data)
  correctDrops(data)
  correctExplosions(data)
  corrected.add(version)
}
