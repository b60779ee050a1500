import { portalPath } from "@airfield/domain";
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SignIn } from "@/features/identity/entry/sign-in.tsx";
import { readVisitor } from "@/features/identity/entry/visitor.ts";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: unknown }>;
}): Promise<ReactNode> {
  const next = portalPath.safeParse((await searchParams).next).data ?? "/";
  const { options, signedInAs } = await readVisitor();
  if (signedInAs !== null) redirect(next);
  return <SignIn options={options} next={next} />;
}
