export const identitySettings = {};
