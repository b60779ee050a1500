import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OrganizationHooks } from "@/features/billing/hooks/hooks-view.tsx";

export const metadata: Metadata = { title: "Billing hooks" };

export default function Page(): ReactNode {
  return <OrganizationHooks />;
}
