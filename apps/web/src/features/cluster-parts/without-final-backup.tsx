"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "./cluster-context.ts";

/** What a deletion loses if it takes no backup. `stay` says how long the earlier ones are kept. */
export function WithoutFinalBackup({ stay }: { stay?: string }): ReactNode {
  const { org, name } = useCluster().ref;
  const backups = useQuery(useTRPC().backups.list.queryOptions({ org, cluster: name })).data?.items;
  if (backups === undefined) return "Whatever is in none of its backups is lost.";
  const last = backups.find(({ state }) => state === "completed");
  if (last === undefined) return "It has no backup, so this cannot be undone.";
  return (
    <>
      Its last backup was taken <RelativeTime time={last.createdAt} />, and what was written since is lost. {stay}
    </>
  );
}
