import type { Metadata } from "next";

export const metadata: Metadata = { title: "Datastores" };

export { DatastoresView as default } from "@/features/datastores/datastores-view.tsx";
