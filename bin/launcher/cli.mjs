import { join } from "node:path";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { startsPlatform } from "./arguments.mjs";
import { cliEnvironment } from "./environment.mjs";
import { handOver } from "./hand-over.mjs";
import { fail } from "./progress.mjs";
import { build, setUp } from "./setup.mjs";

const args = process.argv.slice(2);
await setUp().catch(fail);
if (startsPlatform(args)) await build().catch(fail);
handOver(join(projectRoot, "apps/cli/src/main.ts"), args, cliEnvironment());
