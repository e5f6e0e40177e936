// The parts of the API's answers that the dashboard reads. A newer gateway may add states, so those are strings.

export interface Page<T> {
  items: T[];
  next: string | null;
}
export interface Caller {
  subject: string;
  role: string;
  environments: string[];
}
export interface Fault {
  path: string;
  line: number | null;
  message: string;
}
export interface Progress {
  bytes: number;
  totalBytes: number | null;
  bytesPerSecond: number;
  etaSeconds: number | null;
}

export interface LastExit {
  code: number | null;
  signal: string | null;
  reason: string;
  at: string;
}

export interface Instance {
  workload: string;
  replica: number;
  node: string | null;
  generation: number | null;
  stage: string;
  role: string | null;
  message: string | null;
  progress: Progress | null;
  addresses: Record<string, string>;
  restarts: number;
  healthy: boolean | null;
  serving: boolean;
  errorCode: string | null;
  lastExit: LastExit | null;
  crashLooping: boolean;
  job: boolean;
  version: number | null;
  delta: Saving | null;
}

export interface Saving {
  bytes: number;
  wholeBytes: number;
}

export interface Volume {
  workload: string;
  replica: number;
  name: string;
  node: string;
  state: string;
  bytes: number | null;
  setAsideBytes: number;
}

export interface Failure {
  code: string;
  message: string;
  workload: string | null;
  replica: number | null;
  node: string | null;
}

export interface Deployment {
  id: string;
  environment: string;
  kind: string;
  actor: string;
  message: string | null;
  version: number | null;
  state: string;
  revision: number;
  percent: number;
  queuePosition: number | null;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
  error: Failure | null;
  rollback: string | null;
  unconfirmedNodes: string[];
  pendingNodes: string[];
  skippedJobs: string[];
  jobsNotUndone: string[];
  purgedVolumes: Volume[];
  keptVolumes: Volume[];
  instances: Instance[];
  awaiting: string | null;
  checkpoint: { number: number; of: number; description: string; bakeEndsAt: string | null } | null;
  traffic: TrafficComparison[];
  promotedFrom: VersionRef | null;
  transfer: { kind: string; workload: string; replica: number; volume: string | null; done: boolean } | null;
}

export interface TrafficFigures {
  requests: number;
  errors: number;
  p50Millis: number | null;
  p99Millis: number | null;
}

export interface TrafficComparison {
  workload: string;
  canary: TrafficFigures;
  baseline: TrafficFigures;
  verdict: string;
}

export interface VersionRef {
  environment: string;
  version: number;
}

export interface Route {
  workload: string;
  port: string;
  node: string;
  address: string | null;
  urls: string[];
  localOnly: boolean;
  unreachableNodes: string[];
  error: Failure | null;
  message: string | null;
}

export interface Lock {
  by: string;
  reason: string;
  since: string;
}

export interface StageEvent {
  sequence: number;
  time: string;
  nodeTime: string | null;
  workload: string | null;
  replica: number | null;
  node: string | null;
  generation: number | null;
  stage: string | null;
  message: string;
}

export interface NodeBehind {
  node: string;
  error: Failure | null;
}

export interface Hold {
  artifact: string;
  since: string;
  rollbackId: string;
  heldId: string | null;
}

export interface Environment {
  name: string;
  status: string;
  version: number;
  health: string;
  dirty: boolean;
  openSessions: { id: string; owner: string; dirty: boolean }[];
  lastDeploymentId: string | null;
  behind: NodeBehind[];
  holds: Hold[];
  routes: Route[];
  lock: Lock | null;
  scales: Scale[];
  volumes: Volume[];
  instances: Instance[];
}

export interface Plan {
  workloads: Record<string, unknown>;
}

export interface Version {
  version: number;
  deploymentId: string;
  kind: string;
  actor: string;
  message: string | null;
  createdAt: string;
  plan: Plan | null;
  promotedFrom: VersionRef | null;
  promotedTo: VersionRef[];
}

export interface FieldChange {
  path: string;
  before: string | null;
  after: string | null;
}

export interface Preview {
  added: string[];
  changed: string[];
  removed: string[];
  unchanged: string[];
  unresolved: string[];
  warnings: string[];
  checkpoints: string[];
  skippedJobs: string[];
  jobsNotUndone: string[];
  purgedVolumes: Volume[];
  keptVolumes: Volume[];
  deltas: ({ workload: string } & (Saving | { bytes: null; wholeBytes: null }))[];
  changes: { workload: string; fields: FieldChange[]; restarts: boolean; notes: string[] }[];
}

export interface Capacity {
  cpu: number;
  memory: number;
}

export interface Node {
  id: string;
  state: string;
  labels: Record<string, string>;
  types: string[];
  unavailableTypes: Record<string, string>;
  capacity: Capacity;
  allocated: Capacity;
  lastSeenAt: string;
  warning: string | null;
  address: string | null;
  credential: string | null;
}

export interface Invite {
  inviteId: string;
  id: string | null;
  labels: Record<string, string>;
  uses: number;
  used: number;
  allowProcesses: boolean;
  createdBy: string;
  expiresAt: string;
  token: string | null;
  url: string;
  curlPin: string | null;
}

export interface Secret {
  name: string;
  version: number;
  updatedAt: string;
  updatedBy: string;
  users: string[];
  outdated: string[];
}

export interface Hook {
  id: string;
  artifact: string;
  kind: string;
  job: string | null;
  branch: string | null;
  file: string | null;
  tag: string | null;
  createdAt: string;
  createdBy: string;
  expiresAt: string | null;
}

export interface Scale {
  workload: string;
  replicas: number;
  planned: number;
}

export interface Run {
  id: string;
  workload: string;
  actor: string;
  createdAt: string;
  state: string;
  startedAt: string | null;
  finishedAt: string | null;
  node: string | null;
  stages: { stage: string; at: string }[];
  message: string | null;
  exitCode: number | null;
  error: { message: string } | null;
  command: string[];
}

export interface Schedule {
  workload: string;
  cron: string;
  timeZone: string;
  nextAt: string;
}

export interface Usage {
  nodes: { node: string; diskBytes: number; diskFreeBytes: number }[];
  instances: {
    environment: string;
    workload: string;
    replica: number;
    generation: number;
    node: string;
    cpu: number;
    memoryBytes: number;
  }[];
  silentNodes: string[];
}

export interface AuditEntry {
  time: string;
  subject: string;
  action: string;
  environment: string | null;
  target: string | null;
  detail: string | null;
}

export interface Receiver {
  id: string;
  origin: string;
  events: string[];
  environments: string[];
  active: boolean;
  secret: string | null;
}

export interface Delivery {
  id: string;
  event: string;
  environment: string | null;
  createdAt: string;
  state: string;
  attempts: number;
  result: string | null;
}

export interface Session {
  id: string;
  state: string;
  baseVersion: number;
  lastDeploymentId: string | null;
  conflicts: string[];
  rivalChanges: { workload: string; version: number; actor: string }[];
}

export interface PlanText {
  version: number;
  text: string;
  variables: string[];
  uploads: string[];
}

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
  enum?: unknown[];
}

export interface LogLine {
  position: string;
  time: string;
  workload: string;
  replica: number;
  origin: string;
  text: string;
}

export interface Token {
  id: string;
  subject: string;
  role: string;
  environments: string[];
  createdAt: string;
  createdBy: string;
  expiresAt: string | null;
  token?: string;
}
