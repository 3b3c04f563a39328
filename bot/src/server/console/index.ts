/** The console: a subset of vanilla's commands, with its syntax and its replies. */
import { MAX_COMMAND_LENGTH } from '../../rules/constants.ts'
import type { Game } from '../game.ts'
import { TerrainError } from '../terrain/error.ts'
import type { Command, Deferred } from './arguments.ts'
import { BLOCK_COMMANDS } from './block-commands.ts'
import { data } from './data-command.ts'
import { ENTITY_COMMANDS } from './entity-commands.ts'
import { execute } from './execute-command.ts'
import { ITEM_COMMANDS } from './item-commands.ts'
import { CommandError, Reader } from './reader.ts'
import { scoreboard } from './scoreboard-command.ts'
import { SERVER_COMMANDS } from './server-commands.ts'
import { spreadplayers } from './spread-command.ts'
import { summon } from './summon-command.ts'

const COMMANDS: Record<string, Command> = {
  ...SERVER_COMMANDS,
  ...BLOCK_COMMANDS,
  ...ENTITY_COMMANDS,
  ...ITEM_COMMANDS,
  data,
  execute: (input) => execute(input, parse),
  scoreboard,
  spreadplayers,
  summon,
}

function parse(input: Reader): Deferred<string> {
  return input.branch(COMMANDS, 'command.unknown.command')(input)
}

/** As over vanilla's RCON, errors are ordinary replies, and several messages are joined with nothing between. */
export function runCommand(game: Game, line: string): string {
  if (line.length > MAX_COMMAND_LENGTH) return `A command may hold at most ${MAX_COMMAND_LENGTH} characters`
  try {
    const input = new Reader(line.replace(/^\//, ''))
    const run = parse(input)
    input.end()
    return run({ game, position: game.world.terrain.spawn })
  } catch (error) {
    if (error instanceof CommandError || error instanceof TerrainError) return error.message
    throw error
  }
}
