import { promptly, type Valkey } from "./valkey.ts";

/** They are renewed every few seconds for good, so in Postgres they would keep an idle platform writing. */
export interface LeaderLeases {
  /**
   * Takes or keeps work that one worker should do for all; 0 ms gives it up. While Valkey does not answer everyone
   * has it, so the work must also be safe when done twice.
   */
  claim(name: string, workerName: string, ms: number): Promise<boolean>;
  /** False also while Valkey does not answer. */
  isClaimed(name: string): Promise<boolean>;
}

/** All workers keep it under one name, for as long as they sweep. Once it has run out, status is stale. */
export const sweepLease = { name: "sweep", holder: "any worker", ms: 15_000 };

const claimScript = `
  if (redis.call("GET", KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
  redis.call("SET", KEYS[1], ARGV[1])
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;

export function leaderLeasesOn(valkey: Valkey): LeaderLeases {
  return {
    async claim(name, workerName, ms) {
      if (valkey.isDown) return true;
      const claiming = valkey.producer.eval(claimScript, 1, `${valkey.prefix}:leaders:${name}`, workerName, ms);
      return (await promptly(claiming).catch(() => 1)) === 1;
    },
    async isClaimed(name) {
      if (valkey.isDown) return false;
      return (await promptly(valkey.producer.exists(`${valkey.prefix}:leaders:${name}`)).catch(() => 0)) === 1;
    },
  };
}
