import type { Metadata } from "next";

export const metadata: Metadata = { title: "Regions" };

export { RegionsView as default } from "@/features/regions/regions-view.tsx";
