"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useViewer } from "@/features/shell/viewer.tsx";

/** Makes its table row a link. An operator sees every cluster listed, but can open only those of their own teams. */
export function ClusterLink({ org, name, tab = "" }: { org: string; name: string; tab?: string }): ReactNode {
  const { organizations } = useViewer();
  if (!organizations.some((organization) => organization.name === org)) {
    return <span className="wrap-anywhere">{name}</span>;
  }
  return (
    <Link
      href={clusterPath(org, name) + tab}
      prefetch={false}
      className="wrap-anywhere font-medium after:absolute after:inset-0"
    >
      {name}
    </Link>
  );
}
