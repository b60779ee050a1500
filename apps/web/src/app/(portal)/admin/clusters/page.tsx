import type { Metadata } from "next";

export const metadata: Metadata = { title: "All clusters" };

export { FleetView as default } from "@/features/clusters/fleet-view.tsx";
