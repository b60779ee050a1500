export const objectsPerEvent = 250;
export const namedInMessage = 5;

export function inBatches<Item>(items: readonly Item[], size: number): Item[][] {
  return [...Map.groupBy(items, (_, index) => Math.floor(index / size)).values()];
}
