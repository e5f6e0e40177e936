/** @import { Fault, Page } from "./shapes" */
import { Store } from "../live/store.js";
import { credential, expire } from "./credential.js";

const PATIENCE_MS = 25_000;
const MOST_TRIES = 10;
const LONGEST_PAUSE_SECONDS = 5;

/** Room under these is made by people and deployments, which is not worth waiting for. */
const LIMITS_OF_AN_ENVIRONMENT = ["queued-deployments", "open-sessions"];

/** A request that did not succeed. The status is 0 if no answer came. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {Fault[]} faults
   */
  constructor(status, message, faults = []) {
    super(message);
    this.status = status;
    this.faults = faults;
  }

  /** @param {unknown} failure */
  static from(failure) {
    return failure instanceof Refusal ? failure : new Refusal(0, "The gateway cannot be reached.");
  }

  /** Whether the same request may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** Whether the last answer came from the gateway's copy while Kafka was away. */
export const stale = new Store(false);

/** Whether the gateway takes requests and does not answer them. */
export const hanging = new Store(false);

let skew = 0;

/** The time by the gateway's clock, against which the API's times are measured. */
export const now = () => Date.now() + skew;

/**
 * A template tag for addresses, which escapes every value.
 * @param {TemplateStringsArray} fixed
 * @param {(string | number)[]} values
 */
export const path = (fixed, ...values) => String.raw({ raw: fixed }, ...values.map(encodeURIComponent));

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {Record<string, string | string[] | number | boolean | null | undefined>} [query] empty values are left out
 * @property {string | Blob} [body]
 * @property {boolean} [keepalive] whether it outlasts the page
 * @property {Record<string, string>} [headers]
 * @property {string} [token] instead of this browser's
 * @property {AbortSignal} [signal] instead of the usual time limit
 */

/**
 * Gives a successful response, and throws for any other. When told to slow down, it waits and asks again.
 * @param {string} route
 * @param {Options} options
 */
export async function request(route, { query = {}, headers, token, signal, ...rest } = {}) {
  const url = new URL("/v1" + route, location.origin);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) {
      if ((value ?? "") !== "") url.searchParams.append(name, String(value));
    }
  }
  const bearer = token ?? credential.value;
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, {
      ...rest,
      headers: { Authorization: `Bearer ${bearer}`, ...headers },
      signal: signal ?? AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) {
      takeNoteOf(response.headers);
      return response;
    }
    if (response.status === 401 && bearer === credential.value) expire();
    // A proxy's error page is not JSON.
    const problem = await response.json().catch(() => ({}));
    if (response.status !== 429 || LIMITS_OF_AN_ENVIRONMENT.includes(problem.limit) || tries === MOST_TRIES) {
      const message = problem.detail ?? `The gateway cannot be reached (${response.status}).`;
      throw new Refusal(response.status, message, problem.errors);
    }
    const seconds = Math.min(Number(response.headers.get("Retry-After")) || 1, LONGEST_PAUSE_SECONDS);
    await new Promise((resume) => setTimeout(resume, seconds * 1000));
  }
}

/** @param {Headers} headers */
function takeNoteOf(headers) {
  stale.set(headers.has("Slipway-Stale"));
  // The header has whole seconds, so a small difference says nothing.
  const difference = Date.parse(headers.get("Date") ?? "") - Date.now();
  skew = Math.abs(difference) > 3000 ? difference : 0;
}

/**
 * @template T
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function json(route, options) {
  return (await request(route, options)).json();
}

/**
 * A list from its start, to its end or until there are as many items as wanted.
 * @template T
 * @param {string} route
 * @param {Options["query"]} query
 * @returns {Promise<Page<T>>}
 */
export async function list(route, query = {}, wanted = Infinity) {
  /** @type {Page<T>} */
  const all = { items: [], next: null };
  do {
    const limit = Math.min(wanted - all.items.length, 1000);
    /** @type {Page<T>} */
    const page = await json(route, { query: { ...query, limit, cursor: all.next } });
    all.items.push(...page.items);
    all.next = page.next;
  } while (all.next !== null && all.items.length < wanted);
  return all;
}

/**
 * Hands an answer to the user as a file. A link cannot send a token, so it is fetched first, however long that takes.
 * @param {string} route
 * @param {Options["query"]} query
 * @param {string} name
 */
export async function download(route, query, name) {
  const content = await (await request(route, { query, signal: new AbortController().signal })).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), PATIENCE_MS);
}

/**
 * What needs no token, and so is not below `/v1`.
 * @template T
 * @param {string} address
 * @returns {Promise<T>}
 */
export async function publicJson(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Refusal(response.status, `The gateway cannot be reached (${response.status}).`);
  return response.json();
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
