export { Overview as default } from "@/features/clusters/overview.tsx";
