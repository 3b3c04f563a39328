/** Boxes and lines against the blocks' collision shapes. */
import { SHAPES } from './blocks.ts'
import { type Box, distance, overlaps, type Point, shifted } from './geometry.ts'
import type { World } from './world.ts'

const EPSILON = 1e-7

/** The collision boxes of blocks that overlap `box`. */
export function obstaclesIn(world: World, box: Box): Box[] {
  const found: Box[] = []
  for (let x = Math.floor(box[0]); x < box[3]; x++) {
    for (let z = Math.floor(box[2]); z < box[5]; z++) {
      // Fences and walls reach half a block into the cell above.
      for (let y = Math.floor(box[1] - 0.5); y < box[4]; y++) {
        for (const shape of SHAPES[world.get(x, y, z)]) {
          const obstacle = shifted(shape, x, y, z)
          if (overlaps(obstacle, box)) found.push(obstacle)
        }
      }
    }
  }
  return found
}

export function collides(world: World, box: Box): boolean {
  return obstaclesIn(world, box).length > 0
}

/** Moves `box` along one axis (0 to 2) as far as it can go, up to `wanted`, and returns how far that was. */
export function slide(box: Box, axis: number, wanted: number, obstacles: Box[]): number {
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3]
  let allowed = wanted
  for (const other of obstacles) {
    if (other[u] >= box[u + 3] - EPSILON || other[u + 3] <= box[u] + EPSILON) continue
    if (other[v] >= box[v + 3] - EPSILON || other[v + 3] <= box[v] + EPSILON) continue
    if (wanted > 0 && other[axis] >= box[axis + 3] - EPSILON) {
      allowed = Math.min(allowed, other[axis] - box[axis + 3])
    } else if (wanted < 0 && other[axis + 3] <= box[axis] + EPSILON) {
      allowed = Math.max(allowed, other[axis + 3] - box[axis])
    }
  }
  box[axis] += allowed
  box[axis + 3] += allowed
  return allowed
}

/** The share of the way from `from` to `to` at which the line enters `box`, or Infinity. */
export function lineEntry(from: Point, to: Point, box: Box): number {
  let near = 0
  let far = 1
  for (const [axis, name] of (['x', 'y', 'z'] as const).entries()) {
    const span = to[name] - from[name] || EPSILON
    const first = (box[axis] - from[name]) / span
    const second = (box[axis + 3] - from[name]) / span
    near = Math.max(near, Math.min(first, second))
    far = Math.min(far, Math.max(first, second))
  }
  return near <= far ? near : Infinity
}

/** Every cell that a line passes through, in order. */
export function* cellsAlong(from: Point, to: Point): Generator<Point> {
  const start = [from.x, from.y, from.z]
  const span = [to.x - from.x, to.y - from.y, to.z - from.z]
  const cell = start.map(Math.floor)
  const crossing = span.map((length, axis) =>
    length === 0 ? Infinity : (cell[axis] + (length > 0 ? 1 : 0) - start[axis]) / length,
  )
  for (;;) {
    yield { x: cell[0], y: cell[1], z: cell[2] }
    const axis = crossing.indexOf(Math.min(...crossing))
    if (crossing[axis] > 1) return
    cell[axis] += Math.sign(span[axis])
    crossing[axis] += 1 / Math.abs(span[axis])
  }
}

/** The share of the way at which the line first meets a block, or Infinity. */
export function firstHit(world: World, from: Point, to: Point): number {
  if (distance(from, to) === 0) return Infinity
  for (const { x, y, z } of cellsAlong(from, to)) {
    let nearest = Infinity
    for (const shape of SHAPES[world.get(x, y, z)]) {
      nearest = Math.min(nearest, lineEntry(from, to, shifted(shape, x, y, z)))
    }
    if (nearest <= 1) return nearest
  }
  return Infinity
}

/** Whether no block lies on the line between two points. */
export function inSight(world: World, from: Point, to: Point): boolean {
  return firstHit(world, from, to) > 1
}
