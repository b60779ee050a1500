import { randomBytes } from "node:crypto";
import { configureValkey, pingValkey, valkeyProgram, valkeyUrl } from "@airfield/local";
import { Redis } from "ioredis";
import { freePort, removeFolder, scratchFolder } from "./scratch.ts";
import { type TestService, testService } from "./service.ts";
import { sharedUrl } from "./shared.ts";

export type TestValkey = TestService & { url: string; flush(): Promise<void>; close(): Promise<void> };

/** A server of the caller's own, to flush, stop or freeze. */
export async function startValkey(): Promise<TestValkey> {
  const instance = { dir: scratchFolder("valkey"), port: await freePort(), password: randomBytes(16).toString("hex") };
  const url = valkeyUrl(instance);
  configureValkey(instance);
  const service = testService(valkeyProgram(instance), () => pingValkey(instance));
  await service.start();
  return {
    ...service,
    url,
    async flush() {
      const client = new Redis(url);
      await client.flushall().finally(() => client.disconnect());
    },
    close: () => service.stop().then(() => removeFolder(instance.dir)),
  };
}

/** Use it with a queue prefix of the test's own. */
export function sharedValkeyUrl(): string {
  return sharedUrl("valkey");
}
