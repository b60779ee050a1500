// Regenerates the manual's reference. Unlike the other scripts, it needs no build of the portal.
import { join } from "node:path";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { toolEnvironment } from "./environment.mjs";
import { handOver } from "./hand-over.mjs";
import { fail } from "./progress.mjs";
import { setUp } from "./setup.mjs";

await setUp().catch(fail);
handOver(join(projectRoot, "infra/docs/write.ts"), [], toolEnvironment());
