import { distance } from "fastest-levenshtein";

const longestQuote = 80;

/** A user's text as it may appear in a message: short, and with control characters escaped. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > longestQuote ? `${text.slice(0, longestQuote)}…` : text);
}

/** The first few of a list that may be long: "a, b and 7 more". */
export function listed(items: readonly string[], most: number, separator = ", "): string {
  return items.slice(0, most).join(separator) + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** The candidate that `word` is probably a misspelling of. */
export function closestWord(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, longestQuote).toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.min(4, Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const candidate of candidates) {
    const edits = distance(typed, candidate.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}
