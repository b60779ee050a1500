/** Set by the proxy on every page request, over whatever the client sent. */
export const nonceHeader = "x-airfield-nonce";
export const pathHeader = "x-airfield-path";
