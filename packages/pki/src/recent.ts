/** Keeps the results for the last texts. A pass asks about each certificate many times, and parsing is most of its work. */
export function rememberingRecent<Parsed>(limit: number, parse: (pem: string) => Parsed): (pem: string) => Parsed {
  const recent = new Map<string, Parsed>();
  return (pem) => {
    const parsed = recent.get(pem) ?? parse(pem);
    recent.delete(pem);
    recent.set(pem, parsed);
    if (recent.size > limit) recent.delete(recent.keys().next().value ?? pem);
    return parsed;
  };
}
