// Counting and grouping.

/**
 * Largest group first. Items without a key are left out.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key | null} keyOf
 * @returns {[Key, Item[]][]}
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key === null) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups].sort((one, other) => other[1].length - one[1].length);
}

/** @type {(numbers: number[]) => number} */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(number: number, lowest: number, highest: number) => number} */
export const clamp = (number, lowest, highest) => Math.max(lowest, Math.min(number, highest));

/**
 * @param {number[]} numbers
 * @returns {number}
 */
export function median(numbers) {
  const sorted = Float64Array.from(numbers).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
