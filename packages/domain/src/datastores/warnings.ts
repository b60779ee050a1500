import { type DatastoreHealth, versionParts } from "./health.ts";

/**
 * By minor of etcd 3, the first patch with fixes for GHSA-rfx7-8w68-q57q, GHSA-q8m4-xhhv-38mg, GHSA-x35m-3gp4-4fh5 and
 * GHSA-xg4h-6gfc-h4m8. The last of them has no fix in 3.4.
 */
const firstSoundPatch: Record<number, number> = { 5: 33, 6: 14, 7: 1 };

export function hasAuthorizationFlaws(version: string): boolean {
  const [major, minor, patch] = versionParts(version);
  if (major !== 3) return major < 3;
  return minor < 5 || patch < (firstSoundPatch[minor] ?? 0);
}

export function datastoreWarnings({ health, embedded }: { health: DatastoreHealth; embedded: boolean }): string[] {
  const warnings: string[] = [];
  if (health.version !== null && hasAuthorizationFlaws(health.version)) {
    const sound = Object.entries(firstSoundPatch).map(([minor, patch]) => `3.${minor}.${patch}`);
    warnings.push(
      `etcd ${health.version} has known authorisation flaws: whoever gets hold of one tenant's etcd certificate can ` +
        `reach the keys of others. For tenants who do not trust each other, use at least ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(sound)}.`,
    );
  }
  // Airfield starts the embedded store with auto-compaction, so there is nothing to infer.
  if (health.compacted === false && !embedded) {
    warnings.push(
      "No auto-compaction has been seen, and without it the store grows until it is full. Start etcd with " +
        "--auto-compaction-retention=5m. On a new store that has the flag, this goes away after the first compaction.",
    );
  }
  const silent = health.cause === null ? health.members.filter(({ answers }) => answers === false) : [];
  return [...warnings, ...silent.map(({ name }) => `Member ${name} does not answer.`)];
}
