/** The game rules that Python reads too: the JSON files in `mineyard/rules/data`. */
import { existsSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

// A checkout has `bot/` beside the Python package; a wheel has it inside.
const FOLDER = ['../../../mineyard/rules/data/', '../../../rules/data/']
  .map((relative) => fileURLToPath(new URL(relative, import.meta.url)))
  .find(existsSync)

/** The path of a rule file, given its name without `.json`. */
export function rulesPath(name: string): string {
  return `${FOLDER}${name}.json`
}

/** Parses a rule file. Nothing checks that it has the type `T`. */
export function readRules<T>(name: string): T {
  return JSON.parse(readFileSync(rulesPath(name), 'utf8'))
}
