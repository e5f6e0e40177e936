import { useEffect } from "preact/hooks";
import { Store } from "./store.js";

const here = () => location.pathname + location.search;

/** The path and the query, which together say what is shown. */
export const address = new Store(here());

/** After Back the page is short until its data has come, which is too late for the browser's own way. */
const waitingForHeight = new ResizeObserver(() => {
  const wanted = history.state?.scrollY ?? 0;
  scrollTo(0, wanted);
  if (scrollY >= wanted - 1) waitingForHeight.disconnect();
});

/** @param {string} target */
export function go(target) {
  waitingForHeight.disconnect();
  if (target !== here()) {
    history.replaceState({ scrollY }, "");
    history.pushState(null, "", target);
  }
  address.set(here());
}

/**
 * Changes one parameter of the address, or removes it if the value is empty.
 * @param {string} name
 * @param {string} value
 */
export function setParameter(name, value) {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(null, "", url);
  address.set(here());
}

/** @param {string} name */
export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => void (document.title = `${title} · Slipway`), [title]);
}

history.scrollRestoration = "manual";

addEventListener("popstate", () => {
  address.set(here());
  waitingForHeight.observe(document.body);
});

for (const ownMove of ["wheel", "touchmove", "keydown"]) addEventListener(ownMove, () => waitingForHeight.disconnect());

addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const plain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (link && plain && link.origin === location.origin && !link.target && !link.hash) {
    event.preventDefault();
    go(link.pathname + link.search);
  }
});
