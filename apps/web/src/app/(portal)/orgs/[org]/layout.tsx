import type { ReactNode } from "react";
import { OrganizationShell } from "@/features/shell/shell.tsx";

export default function OrganizationLayout({ children }: { children: ReactNode }): ReactNode {
  return <OrganizationShell>{children}</OrganizationShell>;
}
