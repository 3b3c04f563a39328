import { Vec3 } from 'vec3'
import type { COMPASS } from '../rules/constants.ts'

export interface Point {
  x: number
  y: number
  z: number
}

export const EYE_HEIGHT = 1.62

export type Direction = keyof typeof COMPASS

/** In the order of the protocol's face numbers. */
export const FACES = [
  [0, -1, 0],
  [0, 1, 0],
  [0, 0, -1],
  [0, 0, 1],
  [-1, 0, 0],
  [1, 0, 0],
] as const

export const vec = ({ x, y, z }: Point): Vec3 => new Vec3(x, y, z)
/** The middle of the block at these whole coordinates. */
export const centre = ({ x, y, z }: Point): Vec3 => new Vec3(x + 0.5, y + 0.5, z + 0.5)
/** A point as `(x, y, z)`, for messages and as a key of sets. */
export const label = ({ x, y, z }: Point): string => `(${x}, ${y}, ${z})`
export const samePoint = (a: Point, b: Point): boolean => a.x === b.x && a.y === b.y && a.z === b.z
/** mineflayer's yaw, in radians, for looking along `dx`, `dz`. */
export const yawTowards = (dx: number, dz: number): number => Math.atan2(-dx, -dz)
export const roundToTenth = (value: number): number => Math.round(value * 10) / 10

export function distance(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2)
}

/** The compass direction nearest to a yaw in radians. */
export function facing(yaw: number): Direction {
  return (['north', 'west', 'south', 'east'] as const)[Math.round(yaw / (Math.PI / 2)) & 3]
}
