import type { ReactNode } from "react";
import { SuspensionBanner } from "@/features/billing/suspension-banner.tsx";
import { PendingRevocations } from "@/features/revocations/pending-banner.tsx";
import { OrganizationShell } from "@/features/shell/shell.tsx";

export default function OrganizationLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <OrganizationShell>
      <SuspensionBanner />
      <PendingRevocations />
      {children}
    </OrganizationShell>
  );
}
