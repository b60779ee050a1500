import { readMasterKeys, rotateMasterKey } from "@airfield/core";
import { masterKeysView } from "@airfield/domain";
import { noInput } from "../datastores/schemas.ts";
import { procedure, rest } from "../trpc.ts";

export const masterKeyRoutes = {
  get: procedure
    .meta(rest("GET", "/admin/master-key", "Admin", "Get the master key's versions and rotation"))
    .input(noInput)
    .output(masterKeysView)
    .query(({ ctx }) => readMasterKeys(ctx)),

  rotate: procedure
    .meta(rest("POST", "/admin/master-key/rotate", "Admin", "Seal everything with a new master key"))
    .input(noInput)
    .output(masterKeysView)
    .mutation(({ ctx }) => rotateMasterKey(ctx)),
};
