import type { Metadata } from "next";

export const metadata: Metadata = { title: "Deletions" };

export { DeletionsView as default } from "@/features/deletions/deletions-view.tsx";
