import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { type WebSocket, WebSocketServer } from 'ws'
import { matchesSecret } from '../secrets.ts'
import type { Operations } from './operations.ts'

const MAX_REQUEST_BYTES = 1 << 20
const clients = new Set<WebSocket>()

/** Tells Python's watchdog that a long request is still making progress. */
export function reportProgress(gameSeconds: number): void {
  for (const client of clients) client.send(JSON.stringify({ id: null, gameSeconds }))
}

async function answer(operations: Operations, text: string): Promise<object> {
  let id: unknown = null
  try {
    const request = JSON.parse(text)
    id = request.id
    if (!Object.hasOwn(operations, request.op)) throw new Error(`No operation is named ${request.op}.`)
    return { id, result: (await operations[request.op](request as never)) ?? null }
  } catch (error) {
    const { message, stack } = error as Error
    console.error(stack)
    return { id, error: { name: (error as Error).constructor.name, message } }
  }
}

/** Serves `{id, op, …}` requests on loopback to whoever knows the secret, and gives the port. */
export async function serveBridge(operations: Operations, secret: string): Promise<number> {
  const server = new WebSocketServer({
    host: '127.0.0.1',
    port: 0,
    maxPayload: MAX_REQUEST_BYTES,
    verifyClient: ({ req }: { req: { headers: { authorization?: string } } }) =>
      matchesSecret(req.headers.authorization ?? '', `Bearer ${secret}`),
  })
  server.on('connection', (socket) => {
    clients.add(socket)
    socket.on('close', () => clients.delete(socket))
    socket.on('error', (error) => console.error(error.message))
    socket.on('message', async (text) =>
      socket.send(JSON.stringify(await answer(operations, text.toString()))),
    )
  })
  await once(server, 'listening')
  return (server.address() as AddressInfo).port
}
