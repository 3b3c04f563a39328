id: spruce_logs
title: Two spruce logs
goal: Collect 2 spruce_log.
difficulty: 1
max_steps: 20
setup:
  biome: taiga
  gamerules: {doMobSpawning: false}
success:
  inventory: {spruce_log: 2}
