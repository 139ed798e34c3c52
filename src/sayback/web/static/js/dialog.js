import { $, fill, h } from "./dom.js";

/** A form in a dialog. It stays open, showing `explain(error)`, until `work` succeeds. Resolves to whether it did. */
export function ask({ title, body, accept, decline = "Close", tone = "accent", work, explain }) {
  const problem = h("div", { role: "alert" });
  const submit = h("button.solid", { "data-tone": tone }, accept);
  const close = h("button", { type: "button", onclick: () => dialog.close() }, decline);
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await work();
      dialog.close("done");
    } catch (error) {
      fill(problem, h("p.callout", { "data-tone": "warn" }, explain ? await explain(error) : error.message));
    }
    busy = false;
  }
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("form.stack", { onsubmit }, h("h2", null, title), body, problem, h("footer.row", null, close, submit)),
  );
  $("main").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}
