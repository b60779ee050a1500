import type { ReactNode } from "react";
import { OwnPendingRevocations } from "@/features/revocations/pending-banner.tsx";
import { Shell } from "@/features/shell/shell.tsx";

export default function PersonalLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Shell>
      <OwnPendingRevocations />
      {children}
    </Shell>
  );
}
