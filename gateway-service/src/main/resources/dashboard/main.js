/** @import { Caller } from "./api/shapes" */
import { h, render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { credential } from "./api/credential.js";
import { whoAmI } from "./api/routes.js";
import { signInFromLink } from "./api/sign-in.js";
import { address } from "./live/address.js";
import { useLoaded } from "./live/polling.js";
import { useStore } from "./live/store.js";
import { AuditPage } from "./pages/audit.js";
import { DeployPage } from "./pages/deploy.js";
import { DeploymentPage } from "./pages/deployment.js";
import { DeploymentsPage } from "./pages/deployments.js";
import { EnvironmentPage } from "./pages/environment.js";
import { EnvironmentsPage } from "./pages/environments.js";
import { FleetPage } from "./pages/fleet.js";
import { NodesPage } from "./pages/nodes.js";
import { NotificationsPage } from "./pages/notifications.js";
import { SignInPage } from "./pages/sign-in.js";
import { TerminalPage } from "./pages/terminal.js";
import { TokensPage } from "./pages/tokens.js";
import { html } from "./ui/html.js";
import { Shell } from "./ui/shell.js";
import { empty, loaded } from "./ui/states.js";

/**
 * A page's key is what it shows, so nothing of one environment or deployment is left on another's page.
 * @param {string} pathname
 * @param {Caller} caller
 */
function pageAt(pathname, caller) {
  const [section = "", name, tab = "", version] = pathname.split("/").filter(Boolean);
  if (section === "" || section === "environments") {
    return name ? h(EnvironmentPage, { key: name, caller, name, tab, version }) : h(EnvironmentsPage, { caller });
  }
  if (section === "deployments")
    return name ? h(DeploymentPage, { key: name, caller, id: name }) : h(DeploymentsPage, { caller });
  if (section === "nodes") return h(NodesPage, { caller });
  if (section === "notifications") return h(NotificationsPage, {});
  if (section === "fleet") return h(FleetPage, {});
  if (section === "tokens") return h(TokensPage, {});
  if (section === "audit") return h(AuditPage, {});
  if (section === "deploy") return h(DeployPage, { key: location.search, caller });
  return empty("There is no such page", html`<a href="/">See the environments</a>`);
}

/** @param {{token: string}} props */
function SignedIn({ token }) {
  useStore(address);
  const caller = useLoaded(whoAmI, [token]);
  const { pathname } = location;
  return h(Shell, {
    key: JSON.stringify(caller.data),
    caller: caller.data,
    pathname,
    page: loaded(caller, (known) => pageAt(pathname, known)),
  });
}

function App() {
  const token = useStore(credential);
  const [crash] = useErrorBoundary(reportError);
  if (crash) return empty("The dashboard ran into a fault", `${crash}. Reload the page to go on.`);
  if (token === null) return h(SignInPage, {});
  // Its page has a laxer policy, so no other is shown there.
  return location.pathname === "/terminal" ? h(TerminalPage, {}) : h(SignedIn, { token });
}

// A link that is pasted into an open tab changes only the fragment, and loads nothing.
addEventListener("hashchange", signInFromLink);
await signInFromLink();
render(h(App, {}), document.body.appendChild(document.createElement("div")));
