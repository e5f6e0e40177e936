/** @import { Deployment, Volume } from "../api/shapes" */
import { h } from "preact";
import { useRef } from "preact/hooks";
import { download, path, Refusal } from "../api/client.js";
import { exportVolume, importVolume, uploadBlob } from "../api/operating.js";
import { abandonVolume } from "../api/routes.js";
import { useAction } from "../live/action.js";
import { go } from "../live/address.js";
import { bytes, instanceName } from "../model/format.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { MoveButton } from "./move-button.js";
import { refusalNotice } from "./states.js";
import { volumeName } from "./volume-list.js";

/** A browser computes a digest only of what it has in memory whole. */
const MOST_IMPORTED_BYTES = 512 << 20;

/** @type {(environment: string, volume: Volume) => import("./html.js").View} */
export function volumeActions(environment, volume) {
  const props = { environment, volume };
  const importButton =
    !volume.name.startsWith("_") && h(ImportButton, { ...props, key: `import ${volumeName(volume)}` });
  if (volume.state === "MISSING") return html`${abandonButton(environment, volume)} ${importButton}`;
  return (
    volume.name !== "_stack" &&
    html`${h(MoveButton, { ...props, key: `move ${volumeName(volume)}` })} ${exportButton(environment, volume)}
    ${importButton}`
  );
}

/** @type {(environment: string, volume: Volume) => import("./html.js").View} */
const abandonButton = (environment, volume) =>
  h(ConfirmButton, {
    key: `abandon ${volumeName(volume)}`,
    label: "Abandon",
    question: `Abandon ${volumeName(volume)}?`,
    consequence: html`<p>
      Its instance starts with an empty volume. If the data can be put back on ${volume.node}, do that instead, and it
      starts by itself.
    </p>`,
    decline: "Keep waiting",
    look: "danger",
    act: (key) => abandonVolume(environment, volume, key),
  });

/** @type {(environment: string, volume: Volume) => import("./html.js").View} */
const exportButton = (environment, volume) =>
  h(ConfirmButton, {
    key: `export ${volumeName(volume)}`,
    label: "Export",
    question: `Export ${volumeName(volume)}?`,
    consequence: html`<p>
      ${instanceName(volume)} is stopped while the volume is packed. You can then download the archive.
    </p>`,
    decline: "Not now",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await exportVolume(environment, volume, key)).id}`),
  });

/** @param {{environment: string, volume: Volume}} props */
function ImportButton({ environment, volume }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  return h(ConfirmButton, {
    label: "Import",
    question: `Replace all that is in ${volumeName(volume)}?`,
    consequence: html`<p>
        ${instanceName(volume)} is stopped, and the archive takes the place of its data. That cannot be undone.
      </p>
      <label>Archive <input ref=${input} type="file" name="archive" /></label>`,
    decline: "Keep the data",
    look: "danger",
    act: async (key) => {
      const sha256 = await upload(input.current?.files?.[0]);
      go(path`/deployments/${(await importVolume(environment, volume, sha256, `${key}-${sha256}`)).id}`);
    },
  });
}

/** @param {File | undefined} file */
async function upload(file) {
  if (!file) throw new Refusal(400, "Choose an archive.");
  if (!isSecureContext || file.size > MOST_IMPORTED_BYTES) {
    throw new Refusal(
      400,
      `A browser imports up to ${bytes(MOST_IMPORTED_BYTES)}, and only over HTTPS. Use slipway volume import.`,
    );
  }
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  const sha256 = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  await uploadBlob(sha256, file);
  return sha256;
}

/** @param {{deployment: Deployment}} props */
export function ArchiveButton({ deployment: { id, environment, transfer } }) {
  const action = useAction();
  const name = `${environment}-${transfer?.workload}-${transfer?.replica}-${transfer?.volume}.tar.gz`;
  return html`
    <button
      class="button primary"
      aria-busy=${action.busy}
      onClick=${() => action.run(() => download(path`/deployments/${id}/archive`, {}, name))}
    >
      Download the archive
    </button>
    ${refusalNotice(action.refusal)}
  `;
}
