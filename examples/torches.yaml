# A task in one file. In this folder, run: mineyard bench --task torches.yaml --agent expert
id: torches
goal: End up holding 4 torches.
max_steps: 60
setup:
  biome: taiga
  gamerules: {doDaylightCycle: false, doMobSpawning: false}
success:
  inventory: {torch: 4}
milestones:
  - {id: log, suffix: _log}
  - {id: stick, item: stick, deps: [log]}
  - {id: fuel, any: [coal, charcoal], deps: [log]}
  - {id: torch, item: torch, count: 4, deps: [stick, fuel]}
