/** Reads chunks from Anvil region files. Nothing here opens a file for writing. */

import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, inflateSync } from 'node:zlib'
import nbt from 'prismarine-nbt'
import { GAME_VERSION } from '../../../rules/constants.ts'
import { TerrainError } from '../error.ts'

const DATA_VERSION = 3465
const SECTOR = 4096
const MAX_CHUNK_BYTES = 16 * 2 ** 20
/** Added to the compression type when a chunk is too big for its region and has a file of its own. */
const EXTERNAL = 128

/** Indices into the palette are packed in longs, each given as its high and low halves. */
export interface Paletted<T> {
  palette: T[]
  data?: [number, number][]
}

export interface SavedChunk {
  sections: {
    Y: number
    block_states?: Paletted<{ Name: string; Properties?: Record<string, string> }>
    biomes?: Paletted<string>
  }[]
  block_entities?: { id: string; x: number; y: number; z: number; LootTable?: string }[]
  structures?: { starts?: Record<string, { id: string }> }
}

/** The region file that holds a chunk. */
export function regionPath(folder: string, chunkX: number, chunkZ: number): string {
  return join(folder, `r.${chunkX >> 5}.${chunkZ >> 5}.mca`)
}

function readBytes(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length)
  return bytes.subarray(0, readSync(file, bytes, 0, length, position))
}

/** The compression type, then the compressed bytes; `null` if the chunk was never saved. */
function readRecord(path: string, chunkX: number, chunkZ: number): Buffer | null {
  const file = openSync(path, 'r')
  try {
    const header = readBytes(file, 0, 2 * SECTOR)
    // The game leaves empty files for regions that it only looked at.
    if (header.length === 0) return null
    if (header.length < 2 * SECTOR) throw new Error('the file is damaged: it ends inside its header')
    const location = header.readUInt32BE(((chunkZ & 31) * 32 + (chunkX & 31)) * 4)
    if (location === 0) return null
    const sectors = readBytes(file, (location >>> 8) * SECTOR, (location & 255) * SECTOR)
    const length = sectors.length > 4 ? sectors.readUInt32BE() : 0
    if (location >>> 8 < 2 || length === 0 || length > sectors.length - 4) {
      throw new Error('the file is damaged: the chunk is not where the header says, or is cut short')
    }
    return sectors.subarray(4, 4 + length)
  } finally {
    closeSync(file)
  }
}

function parse(compression: number, bytes: Buffer): SavedChunk & { DataVersion?: number; Status?: string } {
  if (compression < 1 || compression > 3) throw new Error(`unknown compression type ${compression}`)
  try {
    const unpack = compression === 1 ? gunzipSync : inflateSync
    const plain = compression === 3 ? bytes : unpack(bytes, { maxOutputLength: MAX_CHUNK_BYTES })
    return nbt.simplify(nbt.parseUncompressed(plain, 'big'))
  } catch (error) {
    throw new Error(`the chunk is damaged: ${(error as Error).message}`)
  }
}

/** Passes a finished chunk to `decode`; gives `null` for any other. Every failure names the file and the chunk. */
export function readChunk<T>(
  folder: string,
  chunkX: number,
  chunkZ: number,
  decode: (chunk: SavedChunk) => T,
): T | null {
  const path = regionPath(folder, chunkX, chunkZ)
  try {
    const record = existsSync(path) ? readRecord(path, chunkX, chunkZ) : null
    if (!record) return null
    const bytes =
      record[0] & EXTERNAL ? readFileSync(join(folder, `c.${chunkX}.${chunkZ}.mcc`)) : record.subarray(1)
    const chunk = parse(record[0] & ~EXTERNAL, bytes)
    if (chunk.DataVersion !== DATA_VERSION) {
      throw new Error(
        `its data version is ${chunk.DataVersion ?? 'missing'}; only ${DATA_VERSION} (Java Edition ${GAME_VERSION}) is read`,
      )
    }
    if (chunk.Status !== 'minecraft:full' && chunk.Status !== 'full') return null
    if (!Array.isArray(chunk.sections)) throw new Error('the chunk is damaged: it has no sections')
    return decode(chunk)
  } catch (error) {
    throw new TerrainError(`${path}, chunk ${chunkX},${chunkZ}: ${(error as Error).message}`, {
      cause: error,
    })
  }
}
