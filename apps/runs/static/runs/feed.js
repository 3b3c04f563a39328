const MAX_PAUSE_MS = 5000

/** Follows an episode on from the update `latest`. After a break it resumes from the last step it has. */
export function follow(latest, onUpdate, onConnection) {
  const pathAfter = ({ episode, last }) =>
    `/ws/v1/episodes/${episode.id}/?attempt=${episode.attempt}&after=${last}`
  listen(pathAfter, latest, onUpdate, onConnection)
}

/** Takes updates until one is `done`. After a break it connects again, to the path after the newest. */
export function listen(pathAfter, latest, onUpdate, onConnection, pause = 250) {
  if (latest.done) return
  const url = new URL(pathAfter(latest), location.href)
  url.protocol = url.protocol.replace('http', 'ws')
  const socket = new WebSocket(url)
  let newest = latest
  socket.addEventListener('message', (message) => {
    newest = JSON.parse(message.data)
    onConnection(true)
    onUpdate(newest)
  })
  socket.addEventListener('close', () => {
    const next = newest === latest ? Math.min(pause * 2, MAX_PAUSE_MS) : undefined
    onConnection(newest.done)
    setTimeout(() => listen(pathAfter, newest, onUpdate, onConnection, next), pause)
  })
}
