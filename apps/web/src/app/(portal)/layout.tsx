import type { ReactNode } from "react";
import { ViewerProvider } from "@/features/shell/viewer.tsx";
import { requireViewer } from "@/server/viewer.ts";

export default async function PortalLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return <ViewerProvider initial={await requireViewer()}>{children}</ViewerProvider>;
}
