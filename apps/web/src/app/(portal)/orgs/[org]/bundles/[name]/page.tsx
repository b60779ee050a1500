import type { Metadata } from "next";

export async function generateMetadata({ params }: { params: Promise<{ name: string }> }): Promise<Metadata> {
  return { title: `Bundle ${(await params).name}` };
}

export { BundlePage as default } from "@/features/apply/bundle-page.tsx";
