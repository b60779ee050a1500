import { type Home, routerLayout } from "../home/home.ts";
import { homePath } from "../home/layout.ts";
import { ensureDefaultCertificate, routerReadiness, routerStaticConfig } from "../router/index.ts";
import type { GroupInput } from "../supervisor/index.ts";
import { toolBinary } from "../toolchain/index.ts";
import { revisionVariable } from "./revision.ts";

export async function routerGroup(home: Home): Promise<GroupInput> {
  const layout = routerLayout(home);
  await ensureDefaultCertificate(layout);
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
