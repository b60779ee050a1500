export interface FileTime {
  file: string;
  seconds: number;
}

/** Adds up the parts of each file. */
export function slowestFirst(parts: readonly FileTime[]): FileTime[] {
  return [...Map.groupBy(parts, ({ file }) => file)]
    .map(([file, own]) => ({ file, seconds: Number(own.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1)) }))
    .sort((a, b) => b.seconds - a.seconds);
}

/** Files of under a second are only counted. */
export function describeTimes(times: readonly FileTime[]): string[] {
  const lines = times
    .filter(({ seconds }) => seconds >= 1)
    .map(({ file, seconds }) => `${seconds.toFixed(1).padStart(6)} s  ${file}`);
  const quick = times.length - lines.length;
  return quick === 0 ? lines : [...lines, `${"< 1".padStart(6)} s  ${quick} ${quick === 1 ? "file" : "files"}`];
}
