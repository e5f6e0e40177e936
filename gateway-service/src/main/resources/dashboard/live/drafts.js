import { discardSession } from "../api/editing.js";

const PREFIX = "slipway.draft ";

/**
 * What this browser keeps of an edit, so that it outlasts a reload, Back and a failed deployment.
 * @typedef {object} Kept
 * @property {string} page the editor's address
 * @property {string} text
 * @property {string} original the text that it began with
 * @property {number | null} from the version whose text that was
 * @property {string} environment as typed, where the address names none
 * @property {string} message
 * @property {Record<string, string>} values
 * @property {string[]} uploads
 * @property {{environment: string, id: string, baseVersion: number} | null} session
 * @property {string | null} deploymentId
 */

const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

/** @type {(key: string) => Kept | null} */
const read = (key) => JSON.parse(localStorage.getItem(key) ?? "null");

/** @type {(subject: string, page: string) => {read: () => Kept | null, write: (kept: Kept) => boolean, drop: () => void}} */
export function shelfOf(subject, page) {
  const key = `${PREFIX}${page} ${subject}`;
  return {
    read: () => read(key),
    write(kept) {
      try {
        localStorage.setItem(key, JSON.stringify(kept));
        return true;
      } catch {
        return false;
      }
    },
    drop: () => localStorage.removeItem(key),
  };
}

/**
 * The address of the editor that holds a deployment's text, if this browser has it.
 * @param {string} id
 */
export const editorOf = (id) =>
  keys()
    .map(read)
    .find((kept) => kept?.deploymentId === id)?.page;

/** A session that cannot be discarded now expires by itself. */
export async function dropAllDrafts() {
  const sessions = keys().flatMap((key) => read(key)?.session ?? []);
  keys().forEach((key) => localStorage.removeItem(key));
  await Promise.allSettled(sessions.map(({ environment, id }) => discardSession(environment, id)));
}
