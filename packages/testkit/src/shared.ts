export const sharedVariables = { postgres: "TESTKIT_POSTGRES_URL", valkey: "TESTKIT_VALKEY_URL" } as const;

export function sharedUrl(service: keyof typeof sharedVariables): string {
  const url = process.env[sharedVariables[service]];
  if (url) return url;
  throw new Error(`There is no shared ${service} here. Only simulated and integration tests have one.`);
}
