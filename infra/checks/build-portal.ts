import { fail } from "../../bin/launcher/progress.mjs";
import { build } from "../../bin/launcher/setup.mjs";

await build().catch(fail);
