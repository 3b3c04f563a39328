/** The embedded server as a process of its own, in real time, on loopback. It ends when its stdin closes. */
import { once } from 'node:events'
import net from 'node:net'
import { parseArgs } from 'node:util'
import { GameServer } from './index.ts'
import { serveRcon } from './rcon.ts'
import { createTerrain } from './terrain/index.ts'

const SHUTDOWN_GRACE_MS = 1000

function wholeNumber(option: string, text: string): number {
  if (!/^-?\d{1,15}$/.test(text)) throw new Error(`--${option} must be a whole number, not "${text}"`)
  return Number(text)
}

function portOf(server: net.Server): number {
  return (server.address() as net.AddressInfo).port
}

async function start(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '0' },
      'rcon-port': { type: 'string', default: '0' },
      seed: { type: 'string', default: '0' },
      biome: { type: 'string' },
      structures: { type: 'string' },
    },
  })
  const password = process.env.MINEYARD_RCON_PASSWORD
  if (!password) throw new Error('Set MINEYARD_RCON_PASSWORD to the password for the console')
  const seed = wholeNumber('seed', values.seed)
  const terrain = createTerrain({ seed, biome: values.biome, structures: values.structures?.split(',') })
  const server = new GameServer(terrain, seed)

  const listener = net.createServer({ noDelay: true }, (socket) => server.accept(socket))
  listener.listen(wholeNumber('port', values.port), '127.0.0.1')
  await once(listener, 'listening')
  const port = wholeNumber('rcon-port', values['rcon-port'])
  const rcon = await serveRcon((line) => server.command(line), { port, password })
  console.log(JSON.stringify({ port: portOf(listener), rconPort: portOf(rcon) }))

  process.stdin.resume().on('end', () => {
    server.close()
    rcon.close()
    // Exiting at once would reset the sockets, and clients could miss why they were kicked.
    listener.close(() => process.exit(0))
    setTimeout(() => process.exit(0), SHUTDOWN_GRACE_MS)
  })
}

start().catch((error: Error) => {
  console.error(error.message)
  process.exit(2)
})
