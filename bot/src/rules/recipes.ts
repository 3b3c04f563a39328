import { readRules } from './data.ts'

/** Cells of `shape` and entries of `ingredients` index `key`; any item of that entry will do. */
export interface Recipe {
  result: string
  count: number
  shape?: (number | null)[][]
  ingredients?: number[]
  key: string[][]
}

export const RECIPES = readRules<{ recipes: Recipe[] }>('registry').recipes
