import type { Metadata } from "next";

export const metadata: Metadata = { title: "Master key" };

export { MasterKeyView as default } from "@/features/master-key/master-key-view.tsx";
