/** 34 for "1.34.3". */
export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}
