import type { Metadata } from "next";

export const metadata: Metadata = { title: "Bundles" };

export { BundlesView as default } from "@/features/apply/bundles-view.tsx";
