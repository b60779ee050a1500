import { defaultVersion, kubernetesVersions, strictFields } from "@airfield/domain";
import { z } from "zod";
import { procedure, rest } from "../trpc.ts";

export const platformRoutes = {
  info: procedure
    .meta(rest("GET", "/platform", "Clusters", "What this installation offers"))
    .input(strictFields({}).optional())
    .output(z.object({ versions: z.array(z.string()), defaultVersion: z.string(), baseDomain: z.string().nullable() }))
    .query(({ ctx }) => ({
      versions: [...kubernetesVersions],
      defaultVersion,
      baseDomain: ctx.settings.AIRFIELD_BASE_DOMAIN ?? null,
    })),
};
