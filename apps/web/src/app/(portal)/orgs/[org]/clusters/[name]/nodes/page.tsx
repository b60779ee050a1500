import type { Metadata } from "next";

export const metadata: Metadata = { title: "Nodes" };

export { NodesView as default } from "@/features/nodes/nodes-view.tsx";
