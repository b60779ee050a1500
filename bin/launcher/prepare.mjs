// For `npm install -g GIT_URL`, npm runs a second `npm install` in its temporary clone of any project with workspaces.
// That one inherits -g, and replaces the package's folder with a link to the clone, which is then deleted.
// This puts the empty folder back, for the first npm to unpack into. At any other time it does nothing.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;
if (preparingClone && prefix) {
  const folder = join(prefix, "lib/node_modules/airfield");
  if (existsSync(folder) && lstatSync(folder).isSymbolicLink() && realpathSync(folder) === realpathSync(".")) {
    unlinkSync(folder);
    mkdirSync(folder);
  }
}
