import { defaultVersion, formatDuration, kubernetesVersions, strictFields } from "@airfield/domain";
import { z } from "zod";
import { procedure, rest } from "../trpc.ts";

export const platformRoutes = {
  info: procedure
    .meta(rest("GET", "/platform", "Clusters", "What this installation offers"))
    .input(strictFields({}).optional())
    .output(
      z.object({
        versions: z.array(z.string()),
        defaultVersion: z.string(),
        baseDomain: z.string().nullable(),
        backupsKeptAfterDeletion: z.string().describe("How long a deleted cluster's backups stay, such as 7d"),
      }),
    )
    .query(({ ctx }) => ({
      versions: [...kubernetesVersions],
      defaultVersion,
      baseDomain: ctx.settings.AIRFIELD_BASE_DOMAIN ?? null,
      backupsKeptAfterDeletion: formatDuration(ctx.settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION),
    })),
};
