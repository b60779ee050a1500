import type { ComponentName } from "@airfield/domain";
import { apiServer } from "./api-server.ts";
import type { Component } from "./component.ts";
import { controllerManager } from "./controller-manager.ts";
import { scheduler } from "./scheduler.ts";

export const components: Record<ComponentName, Component> = { apiServer, controllerManager, scheduler };
