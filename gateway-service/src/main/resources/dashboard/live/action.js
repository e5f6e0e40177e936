import { useState } from "preact/hooks";
import { Refusal } from "../api/client.js";

/** Something that the user sets off: whether it is under way, and why it was last refused. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState(/** @type {Refusal | undefined} */ (undefined));

  /** @param {() => Promise<unknown>} work */
  async function run(work) {
    if (busy) return;
    setBusy(true);
    setRefusal(undefined);
    try {
      await work();
    } catch (failure) {
      setRefusal(Refusal.from(failure));
    } finally {
      setBusy(false);
    }
  }

  return { busy, refusal, run, clear: () => setRefusal(undefined) };
}
