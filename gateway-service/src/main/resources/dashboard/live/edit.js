/** @import { PlanText } from "../api/shapes" */
/** @import { Choices } from "../api/editing.js" */
/** @import { Kept } from "./drafts.js" */
import { path, Refusal } from "../api/client.js";
import * as api from "../api/editing.js";
import { getDeployment } from "../api/routes.js";
import { environmentNamedIn, variablesIn } from "../model/plan-text.js";
import { shelfOf } from "./drafts.js";
import { Store } from "./store.js";

/** @type {<T>(answer: Promise<T>) => Promise<T | null>} */
const unlessMissing = (answer) =>
  answer.catch((failure) => (Refusal.from(failure).status === 404 ? null : Promise.reject(failure)));

/** @param {PlanText} written */
const startingFrom = ({ version, text, variables, uploads }) => ({
  text,
  from: version,
  uploads,
  values: Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2))),
});

/**
 * One person's edit of one plan. It works on a session from the moment that its environment is known, so others see it,
 * and what they deploy meanwhile is merged or refused. Only a new environment's first plan goes without.
 */
export class Edit {
  /** Whether the browser had room for the last change. */
  isKept = true;
  #announced = false;
  /** @type {Promise<Edit> | undefined} */
  #loading;
  /** @type {Promise<unknown> | undefined} */
  #saving;

  /**
   * @param {string} subject
   * @param {string} environment empty if the user is to name it
   * @param {number} version to start from, or 0 for the current one
   */
  constructor(subject, environment, version) {
    const page = environment
      ? path`/deploy?environment=${environment}` + (version ? `&version=${version}` : "")
      : "/deploy";
    this.fixed = environment;
    this.version = version;
    this.shelf = shelfOf(subject, page);
    /** @type {Kept} */
    const blank = {
      page,
      text: "",
      original: "",
      from: null,
      environment: "",
      message: "",
      values: {},
      uploads: [],
      session: null,
      deploymentId: null,
    };
    this.state = new Store(blank);
  }

  get environment() {
    return this.fixed || this.state.value.environment.trim() || environmentNamedIn(this.state.value.text);
  }

  get written() {
    const { text, values, uploads } = this.state.value;
    const given = variablesIn(text).filter((name) => Object.hasOwn(values, name));
    return { text, var: given.map((name) => `${name}=${values[name]}`), upload: uploads };
  }

  /** @param {Partial<Kept>} change */
  change(change) {
    const next = { ...this.state.value, ...change };
    this.isKept = this.shelf.write(next);
    this.state.set(next);
  }

  load() {
    this.#loading ??= this.#load().catch((failure) => {
      this.#loading = undefined;
      throw failure;
    });
    return this.#loading;
  }

  async #load() {
    const kept = this.shelf.read();
    const deployed = kept?.deploymentId && (await unlessMissing(getDeployment(kept.deploymentId)));
    if (kept && isTouched(kept) && !(deployed && deployed.state === "SUCCEEDED")) {
      this.state.set(kept);
      if (this.fixed) await this.session();
      return this;
    }
    this.shelf.drop();
    if (this.fixed) {
      // The session comes first, so that the text is that of the version which it starts from.
      const version = this.version || (await this.session())?.baseVersion;
      const asked = version ? api.getVersionText(this.fixed, version) : Promise.resolve(null);
      const written = await (this.version ? asked : unlessMissing(asked));
      if (written) this.change({ ...startingFrom(written), original: written.text });
      await this.session();
    }
    return this;
  }

  /** The one that it has if that is still open, else a new one. Null while the environment does not exist. */
  async session() {
    const { environment } = this;
    const own = this.state.value.session;
    if (own?.environment === environment) {
      const state = (await unlessMissing(api.getSession(environment, own.id)))?.state ?? "DISCARDED";
      if (state !== "DISCARDED" && state !== "DEPLOYED") return own;
    } else if (own) {
      await this.#discardSession();
    }
    const opened = await unlessMissing(api.openSession(environment));
    this.#announced = false;
    this.change({ session: opened && { environment, id: opened.id, baseVersion: opened.baseVersion } });
    return this.state.value.session;
  }

  /** Throws with the text's faults. The first sound change is saved, so that others see that there is one. */
  async check() {
    const { session, text, original } = this.state.value;
    const { written } = this;
    await api.checkPlan(this.environment || "unnamed", written);
    if (session?.environment === this.environment && text !== original && !this.#announced) {
      this.#announced = true;
      // A preview or a deployment saves it again, and says if that fails.
      this.#saving = api.savePlan(session.environment, session.id, written).catch(() => {});
    }
  }

  /** @param {Choices} choices */
  async preview(choices) {
    const session = await this.#save();
    return session
      ? api.previewSession(session.environment, session.id, choices)
      : api.previewFirstPlan(this.environment, this.written, choices);
  }

  /** @param {Choices} choices */
  async deploy(choices) {
    const session = await this.#save();
    const { id } = await (session
      ? api.deploySession(session.environment, session.id, choices)
      : api.deployFirstPlan(this.environment, this.written, choices));
    this.change({ deploymentId: id });
    return id;
  }

  /**
   * Goes on from the current version, with the user's other changes.
   * @param {"mine" | "theirs"} keep where both have changed a workload
   */
  async resolve(keep) {
    const session = await this.#save();
    if (!session) return;
    this.change(startingFrom(await api.getMergedText(session.environment, session.id, keep)));
    await this.#discardSession();
    await this.#save();
  }

  async discard() {
    await this.#discardSession();
    this.shelf.drop();
    this.state.set({ ...this.state.value, text: this.state.value.original, deploymentId: null });
  }

  /** Someone who has only looked must not stay listed as editing. Another tab may have made changes. */
  leave() {
    const { session } = this.state.value;
    const kept = this.shelf.read();
    if (isTouched(this.state.value) || (kept && isTouched(kept))) return;
    this.shelf.drop();
    if (session) api.discardSession(session.environment, session.id).catch(() => {});
  }

  async #save() {
    const session = await this.session();
    this.#announced = true;
    await this.#saving;
    if (session) await api.savePlan(session.environment, session.id, this.written);
    return session;
  }

  async #discardSession() {
    const { session } = this.state.value;
    if (session) await unlessMissing(api.discardSession(session.environment, session.id));
    this.change({ session: null });
  }
}

/** @param {Kept} kept */
const isTouched = ({ text, original, deploymentId }) => text !== original || deploymentId !== null;
