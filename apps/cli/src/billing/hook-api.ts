import type { ApiInputs, ApiOutputs } from "@airfield/client";
import type { Command } from "commander";
import { connect, connectToOrg, refuseOrg } from "../frame/index.ts";

type Inputs = ApiInputs["admin"]["hooks"];

/** An organisation's hooks or the platform's, behind one set of commands. */
export type HookApi = { [Name in keyof Inputs]: (input: Inputs[Name]) => Promise<ApiOutputs["hooks"][Name]> };

export async function organizationHooks(command: Command): Promise<HookApi> {
  const { api, org } = await connectToOrg(command);
  return {
    list: () => api.hooks.list.query({ org }),
    create: (input) => api.hooks.create.mutate({ ...input, org }),
    delete: (input) => api.hooks.delete.mutate({ ...input, org }),
    rotateSecret: (input) => api.hooks.rotateSecret.mutate({ ...input, org }),
    deliveries: (input) => api.hooks.deliveries.query({ ...input, org }),
    test: (input) => api.hooks.test.mutate({ ...input, org }),
    replay: (input) => api.hooks.replay.mutate({ ...input, org }),
  };
}

export async function platformHooks(command: Command): Promise<HookApi> {
  refuseOrg(command, "Leave it out, or use `airfield hook` for the hooks of one.");
  const { hooks } = (await connect()).api.admin;
  return {
    list: hooks.list.query,
    create: hooks.create.mutate,
    delete: hooks.delete.mutate,
    rotateSecret: hooks.rotateSecret.mutate,
    deliveries: hooks.deliveries.query,
    test: hooks.test.mutate,
    replay: hooks.replay.mutate,
  };
}
