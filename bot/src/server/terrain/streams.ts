/** Each part of generation draws from `seededRandom(seed, stream, …)`, so no part disturbs another. */
export const STREAM = {
  climate: 1,
  region: 2,
  spawn: 3,
  bedrock: 4,
  caves: 5,
  veins: 6,
  exposure: 7,
  trees: 8,
  grove: 9,
  plants: 10,
  animals: 11,
  naturalSites: 12,
  forcedSites: 13,
  building: 14,
  veinShapes: 15,
  lining: 16,
} as const
