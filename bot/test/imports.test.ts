/** The import rules of `biome.json`, tried on small source trees. `npm run lint` applies them to ours. */
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { test } from 'node:test'

const BOT = join(import.meta.dirname, '..')
const SERVER = { 'server/world/game.ts': 'export class Game {}' }

/** The rules that `files`, by their paths under `src/`, break. */
function brokenRules(files: Record<string, string>): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'mineyard-imports-'))
  try {
    copyFileSync(join(BOT, 'biome.json'), join(folder, 'biome.json'))
    for (const [name, text] of Object.entries(files)) {
      const path = join(folder, 'src', name)
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, text)
    }
    const biome = join(BOT, 'node_modules/.bin/biome')
    const { status, stdout, stderr } = spawnSync(biome, ['lint', '--reporter=github', '.'], {
      cwd: folder,
      encoding: 'utf8',
    })
    const rules = new Set([...stdout.matchAll(/^::error title=lint\/\w+\/(\w+)/gm)].map(([, rule]) => rule))
    assert.equal(status, rules.size > 0 ? 1 : 0, stderr)
    return [...rules]
  } finally {
    rmSync(folder, { recursive: true })
  }
}

for (const [what, path, text] of [
  [
    'a value of the server',
    'player/tools/mine.ts',
    "import { Game } from '../../server/world/game.ts'\nnew Game()",
  ],
  [
    'a type of the server',
    'player/join.ts',
    "import type { Game } from '../server/world/game.ts'\nexport type G = Game",
  ],
  ['the server dynamically', 'player/join.ts', "await import('../server/world/game.ts')"],
  ['the server through the rules', 'rules/data.ts', "export { Game } from '../server/world/game.ts'"],
  ['the server through the bridge', 'player/join.ts', "import '../bridge/hosts.ts'"],
]) {
  test(`the bot may not import ${what}`, () => {
    assert.deepEqual(brokenRules({ ...SERVER, [path]: text }), ['noRestrictedImports'])
  })
}

test('the bridge may import the server', () => {
  const hosts = "import { Game } from '../server/world/game.ts'\nnew Game()"
  assert.deepEqual(brokenRules({ ...SERVER, 'bridge/hosts.ts': hosts }), [])
})

/** `a.ts` uses a value of `b.ts`, which has this text and exports `B`. */
const cycle = (b: string) => ({
  'player/a.ts': "import { B } from './b.ts'\nexport class A { b = new B() }",
  'player/b.ts': b,
})

test('a cycle at run time is refused', () => {
  const files = cycle("import { A } from './a.ts'\nexport class B extends A {}")
  assert.deepEqual(brokenRules(files), ['noImportCycles'])
})

test('a cycle of types is allowed', () => {
  assert.deepEqual(brokenRules(cycle("import type { A } from './a.ts'\nexport class B { a?: A }")), [])
})

test('`import { type A }` is refused, since Node still loads that module', () => {
  const files = cycle("import { type A } from './a.ts'\nexport class B { a?: A }")
  assert.ok(brokenRules(files).includes('useImportType'))
})
