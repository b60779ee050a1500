import { type Home, routerLayout } from "../home/home.ts";
import { homePath } from "../home/layout.ts";
import { routerReadiness, routerStaticConfig } from "../router/index.ts";
import type { GroupInput } from "../supervisor/index.ts";
import { toolBinary } from "../toolchain/index.ts";
import { revisionVariable } from "./revision.ts";

export function routerGroup(home: Home): GroupInput {
  const layout = routerLayout(home);
  const config = { path: homePath(home.dir, "routerConfig"), content: routerStaticConfig(layout) };
  return {
    name: "router",
    folders: [{ path: layout.routesDir }],
    files: [config],
    processes: [
      {
        name: "router",
        command: toolBinary("traefik"),
        args: [`--configFile=${config.path}`],
        env: revisionVariable(config.content),
        readiness: routerReadiness(layout),
      },
    ],
  };
}
