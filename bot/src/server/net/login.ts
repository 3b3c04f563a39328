/** Everything before play: the handshake, the status ping and the offline login. */
import { GAME_VERSION, MAX_USERNAME_LENGTH } from '../../rules/constants.ts'
import { registry, translate } from '../data.ts'
import type { Game } from '../game.ts'
import { join, MAX_PLAYERS } from '../player/session.ts'
import type { Connection } from './connection.ts'
import { offlineUuid } from './uuid.ts'

interface LoginPacket {
  protocolVersion: number
  nextState: number
  username: string
  time: unknown
}

function status(game: Game): string {
  return JSON.stringify({
    version: { name: GAME_VERSION, protocol: registry.version.version },
    players: { max: MAX_PLAYERS, online: game.players.length },
    description: { text: 'Mineyard' },
  })
}

function logIn(game: Game, connection: Connection, username: string): void {
  if (!/^\w+$/.test(username) || username.length > MAX_USERNAME_LENGTH) {
    connection.kick(`A name is 1 to ${MAX_USERNAME_LENGTH} letters, digits or underscores`)
    return
  }
  game.players
    .find((player) => player.name === username)
    ?.connection.kick(translate('multiplayer.disconnect.duplicate_login'))
  if (game.players.length >= MAX_PLAYERS) {
    connection.kick(translate('multiplayer.disconnect.server_full'))
    return
  }
  connection.send('success', { uuid: offlineUuid(username), username, properties: [] })
  connection.state = 'play'
  join(game, connection, username)
}

/** Handles a new connection's packets, until it has had its status or has joined the game. */
export function acceptLogin(game: Game, connection: Connection): void {
  connection.onPacket = (name, packet: LoginPacket) => {
    if (name === 'set_protocol') {
      connection.state = packet.nextState === 1 ? 'status' : 'login'
      if (connection.state === 'login' && packet.protocolVersion !== registry.version.version) {
        connection.kick(translate('multiplayer.disconnect.outdated_client', GAME_VERSION))
      }
    } else if (name === 'ping_start') {
      connection.send('server_info', { response: status(game) })
    } else if (name === 'ping') {
      connection.send('ping', { time: packet.time })
      connection.close()
    } else if (name === 'login_start') {
      logIn(game, connection, packet.username)
    } else {
      connection.kick('Unexpected packet before login')
    }
  }
}
