import type { ApiInputs, ApiOutputs } from "@airfield/api";
import type { useTRPCClient } from "@/api/trpc.ts";

type Client = ReturnType<typeof useTRPCClient>;
type Inputs = ApiInputs["admin"]["hooks"];

/** An organisation's hooks or the platform's, behind one set of components. */
export type HookScope = { [Name in keyof Inputs]: (input: Inputs[Name]) => Promise<ApiOutputs["hooks"][Name]> } & {
  key: string[];
  command(...words: string[]): string[];
};

/** Attempts are too many to announce one by one, so pages ask again. */
export const hookRefreshMs = 3000;

export function organizationScope({ hooks }: Client, org: string): HookScope {
  return {
    key: ["hooks", "organization", org],
    command: (...words) => ["hook", ...words, "--org", org],
    list: () => hooks.list.query({ org }),
    create: (input) => hooks.create.mutate({ ...input, org }),
    delete: (input) => hooks.delete.mutate({ ...input, org }),
    rotateSecret: (input) => hooks.rotateSecret.mutate({ ...input, org }),
    deliveries: (input) => hooks.deliveries.query({ ...input, org }),
    test: (input) => hooks.test.mutate({ ...input, org }),
    replay: (input) => hooks.replay.mutate({ ...input, org }),
  };
}

export function platformScope({ admin: { hooks } }: Client): HookScope {
  return {
    key: ["hooks", "platform"],
    command: (...words) => ["admin", "hook", ...words],
    list: hooks.list.query,
    create: hooks.create.mutate,
    delete: hooks.delete.mutate,
    rotateSecret: hooks.rotateSecret.mutate,
    deliveries: hooks.deliveries.query,
    test: hooks.test.mutate,
    replay: hooks.replay.mutate,
  };
}
