import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Invitation } from "@/features/identity/entry/invitation.tsx";
import { readVisitor } from "@/features/identity/entry/visitor.ts";

export const metadata: Metadata = { title: "Invitation" };

export default async function Page(): Promise<ReactNode> {
  return <Invitation {...(await readVisitor())} />;
}
