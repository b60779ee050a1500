import type { ComponentName } from "@airfield/domain";

export const componentTitles: Record<ComponentName, string> = {
  apiServer: "API server",
  controllerManager: "Controller manager",
  scheduler: "Scheduler",
};
