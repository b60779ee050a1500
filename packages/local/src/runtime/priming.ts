const primerPrefix = "apiServer-primer-";

export function primerName(port: number): string {
  return primerPrefix + port;
}

export function isPrimer({ name }: { name: string }): boolean {
  return name.startsWith(primerPrefix);
}
