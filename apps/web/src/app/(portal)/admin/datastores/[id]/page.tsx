import type { Metadata } from "next";

export const metadata: Metadata = { title: "Datastore" };

export { DatastoreDetail as default } from "@/features/datastores/datastore-view.tsx";
