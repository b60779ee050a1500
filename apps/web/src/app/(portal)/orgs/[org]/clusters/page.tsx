import type { Metadata } from "next";

export const metadata: Metadata = { title: "Clusters" };

export { ClusterListView as default } from "@/features/clusters/list-view.tsx";
