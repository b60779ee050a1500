import type { Metadata } from "next";

export const metadata: Metadata = { title: "Overview" };

export { OverviewView as default } from "@/features/overview/overview-view.tsx";
