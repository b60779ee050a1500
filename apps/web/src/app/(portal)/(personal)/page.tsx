import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { NoOrganization } from "@/features/shell/create-organization.tsx";
import { clustersPath } from "@/features/shell/navigation.ts";
import { requireViewer } from "@/server/viewer.ts";

export default async function HomePage(): Promise<ReactNode> {
  const first = (await requireViewer()).organizations.find(({ deleting }) => !deleting);
  if (first) redirect(clustersPath(first.name));
  return <NoOrganization />;
}
