// Creates a live site, reports work on it, and watches its schedule.
//
// npm ci && node site_client.js [HOST:PORT]     # COTAKT_TOKEN and COTAKT_CA_CERT for a server with TLS

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const protos = protoLoader.loadSync("cotakt/v1/scheduler_service.proto", {
  includeDirs: [fileURLToPath(new URL("../../proto", import.meta.url))],
  longs: Number,
  enums: String,
  defaults: true,
});
const { SchedulerService } = grpc.loadPackageDefinition(protos).cotakt.v1;
const { COTAKT_TOKEN: token, COTAKT_CA_CERT: trusted } = process.env;
if (token && !trusted) throw new Error("A token is sent only over TLS. Set COTAKT_CA_CERT too.");
const address = process.argv[2] ?? "127.0.0.1:50051";
// A proxy, as from `http_proxy`, can read a call without TLS, and has its own loopback.
const mayUseProxy = trusted && !/^(localhost|127\.[0-9.]+|\[::1\]):/i.test(address);
const client = new SchedulerService(
  address,
  trusted ? grpc.credentials.createSsl(readFileSync(trusted)) : grpc.credentials.createInsecure(),
  {
    "grpc.max_receive_message_length": -1,
    "grpc.keepalive_time_ms": 30_000,
    "grpc.enable_http_proxy": mayUseProxy ? 1 : 0,
  },
);
const metadata = new grpc.Metadata();
if (token) metadata.set("authorization", `Bearer ${token}`);

/** A busy server adds the trailer. Without it, RESOURCE_EXHAUSTED means too large a message. */
const mayRetry = (error) =>
  error.code === grpc.status.RESOURCE_EXHAUSTED
    ? error.metadata.get("grpc-retry-pushback-ms").length > 0
    : [grpc.status.UNAVAILABLE, grpc.status.DEADLINE_EXCEEDED].includes(error.code);

/** Tries again while the server is away or busy. 40 times are about half a minute. */
async function retried(most, attempt) {
  for (let tries = 0; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayRetry(error) || tries === most) throw error;
      await sleep(Math.min(50 * 2 ** tries, 1000) * (0.5 + Math.random() / 2));
    }
  }
}

const call = (method, request) =>
  retried(40, () => promisify(client[method]).call(client, request, metadata, { deadline: Date.now() + 60_000 }));

/** Follows the schedule, through any outage, until it accounts for a revision. An MES would watch on. */
function watch(siteId, revision) {
  const plan = new Map();
  const request = { siteId };
  return retried(Infinity, async () => {
    const stream = client.watchSchedule(request, metadata);
    for await (const { change } of stream) {
      if (change.reset) plan.clear();
      for (const name of change.removedTasks) plan.delete(name);
      for (const { assignment } of change.tasks) plan.set(assignment.task, assignment);
      // A broken stream resumes from here.
      Object.assign(request, { afterVersion: change.summary.version, afterChecksum: change.summary.checksum });
      if (change.summary.revision >= revision) {
        stream.on("error", () => {}).cancel();
        return plan;
      }
    }
  });
}

const task = (id, minutes, skill) => ({
  id,
  type: id,
  modes: [{ duration: { seconds: 60 * minutes }, crew: [{ skill }] }],
});
const site = {
  id: `example-${randomUUID()}`,
  definition: {
    agents: [
      { id: "fitter", kind: "HUMAN", skills: ["assembly"] },
      { id: "cobot", kind: "ROBOT", skills: ["fastening"] },
    ],
    tasks: [task("kit", 10, "assembly"), task("fasten", 15, "fastening")],
    links: [{ before: "kit", after: "fasten" }],
  },
};
// Take each id from your own records, so that an event sent again, even after a restart, counts once.
const now = Math.floor(Date.now() / 1000);
const events = [
  { id: "mes-1", time: { seconds: now - 540 }, taskStarted: { task: "kit", agents: ["fitter"] } },
  { id: "mes-2", time: { seconds: now }, taskFinished: { task: "kit" } },
];

await call("createSite", { site, requestId: randomUUID() }); // The request's id makes it safe to repeat.
const answer = await call("reportEvents", { siteId: site.id, events });
// A refused event is a result, not an error.
for (const result of answer.results) console.log(`${result.id}: ${result.outcome} ${result.description}`);
for (const [name, { agents, startTime }] of await watch(site.id, answer.revision)) {
  const start = startTime && new Date(startTime.seconds * 1000).toISOString();
  console.log(`${name}: ${agents.join(", ")} at ${start}`);
}
await call("deleteSite", { siteId: site.id, allowMissing: true });
client.close();
