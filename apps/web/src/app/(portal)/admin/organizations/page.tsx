import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OrganizationsView } from "@/features/billing/admin/organizations-view.tsx";

export const metadata: Metadata = { title: "Organisations" };

export default function Page(): ReactNode {
  return <OrganizationsView />;
}
