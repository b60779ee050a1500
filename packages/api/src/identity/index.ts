export const identityRoutes = {};
export const identityAdminRoutes = {};
