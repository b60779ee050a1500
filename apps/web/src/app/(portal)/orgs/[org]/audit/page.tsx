import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OrganizationAudit } from "@/features/identity/audit/audit.tsx";

export const metadata: Metadata = { title: "Audit log" };

export default function Page(): ReactNode {
  return <OrganizationAudit />;
}
