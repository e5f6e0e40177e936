// An OIDC issuer for the browser tests. Any password will do, and a name that starts with "stranger" has no role.
// Arguments: its port, the gateway's redirect URI, and the client's secret.
import process from "node:process";
import Provider from "oidc-provider";

const [port, redirectUri, secret] = process.argv.slice(2);

new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "slipway", client_secret: secret, redirect_uris: [redirectUri] }],
  claims: { openid: ["sub"], profile: ["slipway_role", "slipway_environments"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => (sub.startsWith("stranger") ? { sub } : { sub, slipway_role: "deploy", slipway_environments: "*" }),
  }),
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));
