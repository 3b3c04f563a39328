import { setImmediate as nextTurn } from 'node:timers/promises'
import { join, waitUntilSettled } from '../player/join.ts'
import { attempt } from '../player/outcome.ts'
import { observe } from '../player/perception/observation.ts'
import { surroundings } from '../player/perception/surroundings.ts'
import type { Player } from '../player/player.ts'
import { runTool, type ToolCall } from '../player/tools/index.ts'
import { SceneRecorder } from '../scene/index.ts'
import type { Host } from './hosts.ts'

export type Operations = Record<string, (request: never) => Promise<unknown>>

/** What Python can ask for. Only `reset`, `settle` and `call` let game time pass. */
export function operations(host: Host): Operations {
  const players = new Map<string, Player>()
  const recorders = new WeakMap<Player, SceneRecorder>()

  function playerNamed(username: string): Player {
    const player = players.get(username)
    if (!player) throw new Error(`No bot is named ${username}.`)
    player.checkConnected()
    return player
  }

  /** The player, once all that the console did has reached it. */
  async function syncedPlayer(username: string): Promise<Player> {
    const player = playerNamed(username)
    await host.run(player.sync())
    return player
  }

  return {
    async reset({ world, usernames }: { world: never; usernames: string[] }) {
      for (const { bot } of players.values()) bot.quit()
      players.clear()
      await nextTurn()
      const address = host.open(world)
      for (const username of usernames) players.set(username, await host.run(join(username, address())))
    },

    async settle({ ticks }: { ticks: number }) {
      const rest = (player: Player) => waitUntilSettled(player).then(() => player.ticks(ticks))
      await host.run(Promise.all([...players.values()].map((player) => attempt(rest(player), 'interrupted'))))
    },

    /** The calls of several bots start on the same tick. */
    call: ({ calls }: { calls: (ToolCall & { username: string })[] }) =>
      host.run(Promise.all(calls.map((call) => runTool(playerNamed(call.username), call)))),

    async cancel() {
      for (const player of players.values()) player.interrupt('The call was cancelled.')
    },

    observe: async ({ username, markers }: { username: string; markers: string[] }) =>
      observe(await syncedPlayer(username), markers),

    surroundings: async ({ username }: { username: string }) => surroundings(await syncedPlayer(username)),

    /** A bot is recorded from the first time that this is asked. */
    async scene({ username, step }: { username: string; step: number }) {
      const player = playerNamed(username)
      const recorder = recorders.get(player) ?? new SceneRecorder(player)
      recorders.set(player, recorder)
      return recorder.takeClip(step)
    },

    heard: async ({ username }: { username: string }) => (await syncedPlayer(username)).unreadChat.splice(0),
  }
}
