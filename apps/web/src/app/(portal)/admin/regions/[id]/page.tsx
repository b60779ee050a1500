import type { Metadata } from "next";

export const metadata: Metadata = { title: "Region" };

export { RegionDetail as default } from "@/features/regions/region-view.tsx";
