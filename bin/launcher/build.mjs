import { fail } from "./progress.mjs";
import { buildRelease, setUp } from "./setup.mjs";

await setUp().then(buildRelease).catch(fail);
