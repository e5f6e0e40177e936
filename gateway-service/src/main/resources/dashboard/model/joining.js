/** @import { Invite } from "../api/shapes" */

/** @param {string} word */
const quoted = (word) => (/^[\w./-][\w./:+=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {Invite} invite one that has just been created, and so has its token */
export const joinCommand = ({ url, token }) =>
  `slipway node --join ${quoted(url)} --invite ${quoted(token ?? "")} --data ~/slipway-data`;

/**
 * For a machine that has only Java. With `-k`, curl skips the authorities and still checks the pin.
 * @param {Invite} invite
 */
export function downloadAndJoinCommand(invite) {
  const { url, curlPin } = invite;
  const trust = curlPin && url.startsWith("https:") ? `-k --pinnedpubkey ${quoted(curlPin)} ` : "";
  return `curl -f ${trust}${quoted(`${url}/node.tar.gz`)} | tar xz && slipway-node/bin/${joinCommand(invite)}`;
}

/**
 * Why other machines cannot join at this URL, if they cannot.
 * @param {string} url
 */
export function obstacleAt(url) {
  if (/^https?:\/\/(localhost|127(\.\d+){3}|\[(::1|(0:){7}1)])(:\d+)?$/i.test(url))
    return "Only the gateway's own machine can join at this address. For others, start Slipway with --expose and --public-url.";
  return url.startsWith("https:")
    ? undefined
    : "A node joins another machine only over https. Start Slipway with --expose, or put TLS in front of it and set --public-url.";
}

/**
 * Reads `region=eu, disk=ssd`. Undefined if a part is not KEY=VALUE.
 * @param {string} text
 * @returns {Record<string, string> | undefined}
 */
export function parseLabels(text) {
  const parts = text
    .replace(/\s+=\s*/g, "=")
    .split(/[\s,]+/)
    .filter(Boolean);
  if (parts.some((part) => part.indexOf("=") < 1)) return undefined;
  return Object.fromEntries(parts.map((part) => [part.slice(0, part.indexOf("=")), part.slice(part.indexOf("=") + 1)]));
}
