// The board's pages, in the order of their tabs. A caller needs one of a page's `roles` to see it.
//
// A page is a module that exports `show(root, context)`, which may be async. It fills `root`. `context` has
// the `site`'s id, the `session` ({name, roles, sites}), `may(role)`, the address's `parameters`, and a
// `signal` that aborts when the page is left. `style` names a sheet that is loaded with it.
export const PAGES = [
  { id: "plan", title: "Plan", roles: ["read"], load: () => import("./plan/page.js"), style: "plan/plan.css" },
  { id: "work", title: "Worker", roles: ["work", "read"], load: () => import("./work/page.js"), style: "work/work.css" },
  { id: "values", title: "Values", roles: ["read"], load: () => import("./values/page.js"), style: "values/values.css" },
];
