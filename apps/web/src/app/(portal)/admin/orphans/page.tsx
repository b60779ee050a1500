import type { Metadata } from "next";

export const metadata: Metadata = { title: "Orphans" };

export { OrphansView as default } from "@/features/recovery/orphans-view.tsx";
