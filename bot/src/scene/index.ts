/**
 * Records the world as a bot was sent it, so it works on any server. `docs/reference/recordings.md` has the format.
 * It only listens: it sends no packet, sets no timer and draws no random number, so no trace depends on it.
 */
import { gzipSync } from 'node:zlib'
import type { Entity } from '../player/perception/entities.ts'
import type { Player } from '../player/player.ts'
import { ActorLog } from './actors.ts'
import { TerrainLog } from './terrain.ts'

/** Far above any step's. A bot that stays on a real server after its episode is never asked for its clip. */
const MAX_ENTRIES = 1_000_000
const COMPRESSION_LEVEL = 3

/** Logs the terrain, entities and events around one bot, and hands them over as a clip for each step. */
export class SceneRecorder {
  private readonly player: Player
  private readonly terrain: TerrainLog
  private readonly actors: ActorLog
  private events: [tick: number, kind: string, ...details: unknown[]][] = []
  private startedAt: number
  private held: string | null = null

  constructor(player: Player) {
    this.player = player
    this.startedAt = player.now
    this.terrain = new TerrainLog(player, () => (this.full ? null : this.tick))
    this.actors = new ActorLog(player)
    const noteActor = (kind: string) => (entity: Entity) => {
      const id = this.actors.idOf(entity)
      if (id !== undefined) this.note(kind, id)
    }
    player.bot.on('physicsTick', () => {
      if (!this.full) this.sample()
    })
    player.bot.on('entityHurt', noteActor('hurt'))
    player.bot.on('entitySwingArm', noteActor('swing'))
    player.targets.on('travel', ({ x, y, z }) => this.note('travel', x, y ?? null, z))
    player.targets.on('face', ({ x, y, z }) => this.note('face', ...[x, y, z].map(Math.floor)))
  }

  /** All since the clip before, as one gzipped line of JSON, in base64. */
  takeClip(step: number): string {
    this.sample(true)
    const { tick: ticks, events } = this
    const daytime = this.player.bot.time.timeOfDay
    const clip = { kind: 'clip', step, ticks, daytime, ...this.terrain.take(), ...this.actors.take(), events }
    this.events = []
    this.startedAt += ticks
    return gzipSync(`${JSON.stringify(clip)}\n`, { level: COMPRESSION_LEVEL }).toString('base64')
  }

  private get tick(): number {
    return this.player.now - this.startedAt
  }

  private get full(): boolean {
    return this.terrain.size + this.actors.size + this.events.length > MAX_ENTRIES
  }

  private sample(everyone = false): void {
    const { tick } = this
    this.terrain.logNearby(tick)
    this.actors.sample(tick, everyone)
    const held = this.player.bot.heldItem?.name ?? null
    if (held !== this.held) this.note('hold', held)
    this.held = held
  }

  private note(kind: string, ...details: unknown[]): void {
    if (!this.full) this.events.push([this.tick, kind, ...details])
  }
}
