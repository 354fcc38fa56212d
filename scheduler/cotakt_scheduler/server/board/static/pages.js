// The board's pages, in the order of their tabs. A caller needs one of a page's `roles` to see it, and all that it
// `alsoNeeds`. One that `isSiteless` is shown even if there is no site.
//
// A page is a module that exports `show(root, context)`, which may be async. It fills `root`. `context` has
// the `site`'s id, the `session` ({name, roles, sites}), `may(role)`, the address's `parameters`, the
// site's `proposals`, and a `signal` that aborts when the page is left. `style` names a sheet that is loaded with it.
const PLANNING = { roles: ["read"], style: "planning/planning.css" };

export const PAGES = [
  { id: "plan", title: "Plan", roles: ["read"], load: () => import("./plan/page.js"), style: "plan/plan.css" },
  { ...PLANNING, id: "orders", title: "Orders", load: () => import("./planning/orders.js") },
  { ...PLANNING, id: "load", title: "Load", load: () => import("./planning/load.js") },
  { ...PLANNING, id: "quote", title: "Quote", alsoNeeds: ["report"], load: () => import("./planning/quote.js") },
  { ...PLANNING, id: "proposal", title: "Proposal", load: () => import("./planning/proposal.js") },
  { id: "work", title: "Worker", roles: ["work", "read"], load: () => import("./work/page.js"), style: "work/work.css" },
  { id: "values", title: "Values", roles: ["read"], load: () => import("./values/page.js"), style: "values/values.css" },
  { ...PLANNING, id: "new", title: "New site", roles: ["manage"], isSiteless: true, load: () => import("./planning/new_site.js") },
];
