import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PlatformAudit } from "@/features/identity/audit/audit.tsx";

export const metadata: Metadata = { title: "Platform audit log" };

export default function Page(): ReactNode {
  return <PlatformAudit />;
}
