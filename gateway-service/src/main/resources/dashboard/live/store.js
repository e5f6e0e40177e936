import { useLayoutEffect, useState } from "preact/hooks";

/**
 * A value that lives outside the page's tree.
 * @template T
 */
export class Store {
  /** @type {Set<(value: T) => void>} */
  listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    this.listeners.forEach((listener) => listener(value));
  }
}

/**
 * @template T
 * @param {Store<T>} store
 */
export function useStore(store) {
  const [value, setValue] = useState(store.value);
  useLayoutEffect(() => {
    setValue(store.value);
    store.listeners.add(setValue);
    return () => void store.listeners.delete(setValue);
  }, [store]);
  return value;
}
