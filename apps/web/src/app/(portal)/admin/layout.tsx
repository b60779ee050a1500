import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ConsoleShell } from "@/features/shell/shell.tsx";
import { requireViewer } from "@/server/viewer.ts";

export default async function ConsoleLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  if (!(await requireViewer()).operator) notFound();
  return <ConsoleShell>{children}</ConsoleShell>;
}
