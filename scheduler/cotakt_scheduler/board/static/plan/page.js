import { call } from "../api.js";
import { h } from "../dom.js";

export async function show(root, { site }) {
  const { tasks = [] } = await call("GetSchedule", { siteId: site });
  const row = ({ assignment }) => h("li", {}, `${assignment.task}: ${(assignment.agents ?? []).join(", ")}`);
  root.append(h("div.sheet", {}, h("ol", {}, tasks.map(row))));
}
