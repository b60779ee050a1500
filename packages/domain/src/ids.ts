// 32 symbols, so that five random bits pick one without bias. Lower case keeps ids valid as DNS labels.
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
const randomSymbols = 19;

/**
 * A random id of 20 characters: one letter for the kind of thing, then 95 bits.
 * The fixed length means that no id is a prefix of another.
 */
export function newId(kindLetter: string): string {
  const bytes = crypto.getRandomValues(new Uint8Array(randomSymbols));
  return kindLetter + Array.from(bytes, (byte) => alphabet.charAt(byte % alphabet.length)).join("");
}
