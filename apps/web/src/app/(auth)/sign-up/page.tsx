import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SignUp } from "@/features/identity/entry/sign-up.tsx";
import { readVisitor } from "@/features/identity/entry/visitor.ts";

export const metadata: Metadata = { title: "Create an account" };

export default async function Page(): Promise<ReactNode> {
  return <SignUp options={(await readVisitor()).options} />;
}
