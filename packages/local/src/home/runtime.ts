import type { Runtime } from "@airfield/domain";
import { createLocalRuntime } from "../runtime/index.ts";
import { kubernetesBinary, prepareKubernetes } from "../toolchain/index.ts";
import { openHome, routerLayout } from "./home.ts";
import { homePath } from "./layout.ts";
import { connectSupervisor } from "./supervision.ts";

export function openLocalRuntime(dir: string): Runtime {
  return createLocalRuntime({
    supervisor: connectSupervisor(dir),
    router: routerLayout(openHome(dir)),
    clustersDir: homePath(dir, "clusters"),
    binary: kubernetesBinary,
    prepare: prepareKubernetes,
  });
}
