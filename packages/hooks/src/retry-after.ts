/** The seconds that a Retry-After header asks for, which it gives as a number or as a date. */
export function retryAfterSeconds(header: string | undefined, now: Date): number {
  const seconds = /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - now.getTime()) / 1000;
  return Math.max(seconds || 0, 0);
}
