function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A line that a POSIX shell splits back into exactly these words. */
export function shellLine(words: readonly string[]): string {
  return words.map(quote).join(" ");
}
