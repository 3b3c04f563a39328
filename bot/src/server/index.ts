/** A survival server for protocol 1.20.1. The same inputs at the same ticks always give the same packets. */

import type { Duplex } from 'node:stream'
import { TICK_MS } from '../rules/constants.ts'
import { runCommand } from './console/index.ts'
import { translate } from './data.ts'
import { Game } from './game.ts'
import { Connection } from './net/connection.ts'
import { acceptLogin } from './net/login.ts'
import { TerrainError } from './terrain/error.ts'
import type { Terrain } from './terrain/types.ts'

/** Ticks a `Game` on a timer, and connects clients and the console to it. */
export class GameServer {
  private readonly game: Game
  private readonly connections = new Set<Connection>()
  private readonly timer: NodeJS.Timeout
  private closed = false

  constructor(terrain: Terrain, seed: number) {
    this.game = new Game(terrain, seed)
    this.timer = setInterval(() => this.step(() => this.game.tick()), TICK_MS)
  }

  /** Takes over a client's socket, from the handshake on. */
  accept(socket: Duplex): void {
    const connection = new Connection(socket, (work) => this.step(work))
    this.connections.add(connection)
    acceptLogin(this.game, connection)
    if (this.closed) connection.close()
  }

  /** Runs a console command and returns vanilla's reply. Its packets are written before this returns. */
  command(line: string): string {
    const reply = runCommand(this.game, line)
    this.publish()
    return reply
  }

  close(): void {
    this.closed = true
    clearInterval(this.timer)
    for (const connection of this.connections)
      connection.kick(translate('multiplayer.disconnect.server_shutdown'))
    this.connections.clear()
  }

  /** A damaged chunk of saved terrain ends the game for everyone, with the reason. */
  private step(work: () => void): void {
    try {
      work()
    } catch (error) {
      if (!(error instanceof TerrainError)) throw error
      for (const connection of this.connections) connection.kick(error.message)
    }
    this.publish()
  }

  private publish(): void {
    for (const player of this.game.players) player.sync()
    for (const connection of this.connections) {
      if (connection.closed) this.connections.delete(connection)
      else connection.flush()
    }
  }
}
