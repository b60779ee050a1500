import type { Metadata } from "next";
import type { ReactNode } from "react";
import { OrganizationSettings } from "@/features/identity/organization-settings.tsx";

export const metadata: Metadata = { title: "Settings" };

export default function Page(): ReactNode {
  return <OrganizationSettings />;
}
