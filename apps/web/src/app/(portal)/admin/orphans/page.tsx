import type { Metadata } from "next";

export const metadata: Metadata = { title: "Orphans" };

export { OrphansView as default } from "@/features/deletions/orphans-view.tsx";
