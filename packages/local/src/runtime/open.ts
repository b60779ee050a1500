import type { Runtime } from "@airfield/domain";
import { openHome, routerLayout } from "../home/home.ts";
import { homePath } from "../home/layout.ts";
import { connectSupervisor } from "../home/supervision.ts";
import { kubernetesBinary, prepareKubernetes } from "../toolchain/index.ts";
import { createLocalRuntime } from "./local-runtime.ts";

export function openLocalRuntime(dir: string): Runtime {
  return createLocalRuntime({
    supervisor: connectSupervisor(dir),
    router: routerLayout(openHome(dir)),
    clustersDir: homePath(dir, "clusters"),
    binary: kubernetesBinary,
    prepare: prepareKubernetes,
  });
}
