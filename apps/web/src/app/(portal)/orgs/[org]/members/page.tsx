import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Members } from "@/features/identity/members/members.tsx";

export const metadata: Metadata = { title: "Members" };

export default function Page(): ReactNode {
  return <Members />;
}
