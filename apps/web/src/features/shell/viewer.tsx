"use client";

import { type Role, roleCovers } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { createContext, type ReactNode, use, useEffect } from "react";
import { errorCode } from "@/api/errors.ts";
import { signInPath } from "@/api/sign-in-path.ts";
import { useTRPC } from "@/api/trpc.ts";
import type { Viewer } from "@/server/viewer.ts";

const ViewerContext = createContext<Viewer | undefined>(undefined);

export function ViewerProvider({ initial, children }: { initial: Viewer; children: ReactNode }): ReactNode {
  const trpc = useTRPC();
  const { data, error } = useQuery({ ...trpc.me.get.queryOptions(), initialData: initial, refetchOnMount: false });
  const signedOut = errorCode(error) === "UNAUTHORIZED";
  useEffect(() => {
    // A full load, so that nothing of this person's stays in memory.
    if (signedOut) location.assign(signInPath(location.pathname + location.search));
  }, [signedOut]);
  return <ViewerContext value={data}>{children}</ViewerContext>;
}

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (viewer === undefined) throw new Error("useViewer needs a signed-in page.");
  return viewer;
}

export interface OrganizationAccess {
  org: string;
  role: Role;
  /** Only decides what is shown; the API decides what is allowed. */
  can(needed: Role): boolean;
}

/** Undefined outside an organisation's pages, and where the viewer has no access. */
export function useOptionalOrganization(): OrganizationAccess | undefined {
  const { org } = useParams<{ org?: string }>();
  const { organizations } = useViewer();
  const role = organizations.find(({ name }) => name === org)?.role;
  return org && role ? { org, role, can: (needed) => roleCovers(role, needed) } : undefined;
}

export function useOrganization(): OrganizationAccess {
  const access = useOptionalOrganization();
  if (access === undefined) throw new Error("useOrganization needs an organisation's page.");
  return access;
}
